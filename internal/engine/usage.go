package engine

import (
	"context"
	"errors"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Charges is Audit that also returns what each object adds to its namespace. The user's rules do not run.
func (e *Engine) Charges(ctx context.Context, target Target) ([]finding.Charge, *finding.Report, error) {
	target.wantsCharges = true
	r, err := e.run(ctx, target, false)
	if err != nil {
		return nil, nil, err
	}
	return r.results.charges, r.report(), nil
}

// QuotaKey returns the name under which a key of a ResourceQuota is summed, or "" if nothing is ever charged to it.
func (e *Engine) QuotaKey(ctx context.Context, written string) (string, error) {
	key, err := e.Eval(ctx, "data.audit.core.quota.keys.canonical(input)", manifest.StringValue(written))
	if errors.Is(err, ErrUndefined) {
		return "", nil
	}
	return key.Str(), err
}

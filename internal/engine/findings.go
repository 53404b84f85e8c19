package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// rawFinding is a finding as a rule writes it.
type rawFinding struct {
	At      *ast.Term          `json:"at"`
	Message string             `json:"message"`
	Subject string             `json:"subject"`
	Related []manifest.Related `json:"related"`
	Label   string             `json:"label"`
	Notes   []string           `json:"notes"`
	Help    string             `json:"help"`
	Overrun *finding.Overrun   `json:"overrun"`
	Unmet   *finding.Unmet     `json:"unmet_constraint"`
	Key     string             `json:"key"`
	Always  bool               `json:"always"`
}

func (r *run) fileFindings(out output, subject *manifest.Object, into *results) error {
	items, ok := term.Items(out.value)
	if !ok {
		return fmt.Errorf("%s is not a set", out.kind)
	}
	for _, each := range items {
		var c rawFinding
		if err := term.Decode(each, &c, r.env); err != nil {
			return fmt.Errorf("a finding is malformed: %w", err)
		}
		place, err := r.placeOf(c, subject)
		if err != nil {
			return fmt.Errorf("a finding is malformed: %w", err)
		}
		// A borrowed limit that is invalid hides this target's sums too.
		always := c.Always || into.always || place.Object.Borrowed && r.engine.rules[out.module.ruleID()].Hides != ""
		if isContext(place.Object) && (subject == nil || isContext(subject)) && !always {
			continue
		}
		if subject != nil && subject != place.Object {
			c.Subject = strings.TrimSpace(subject.Label() + " " + c.Subject)
		}
		f := finding.Finding{
			Rule: out.module.ruleID(), Message: c.Message, Object: place.Object, Field: place.Path.String(),
			Location: r.env.Locate(place), Related: c.Related, Evaluated: subject,
			Subject: c.Subject, Label: c.Label, Notes: c.Notes, Help: c.Help, Overrun: c.Overrun, Key: c.Key, Unmet: c.Unmet,
		}
		if into.redact != nil {
			into.redact(&f)
		}
		into.findings = append(into.findings, r.completeAt(f, place.Spot))
	}
	return nil
}

// isContext reports whether an object is in the target only for the sake of the others.
func isContext(o *manifest.Object) bool { return o.Snapshot || o.Borrowed || o.Implied }

func (r *run) placeOf(c rawFinding, subject *manifest.Object) (term.Place, error) {
	place := term.Place{Object: subject}
	if c.At == nil || c.Message == "" {
		return place, errors.New(`it needs "at" and "message"`)
	}
	var dst any = &place
	if _, barePath := c.At.Value.(*ast.Array); barePath {
		dst = &place.Path
	}
	if err := term.Decode(c.At, dst, r.env); err != nil {
		return place, fmt.Errorf("at: %w", err)
	}
	if place.Object == nil {
		return place, errors.New(`outside the object phase, "at" must be a place that names its object`)
	}
	return place, nil
}

// Finding turns a problem that was found outside an audit into a finding of a target.
func (e *Engine) Finding(target string, p manifest.Problem) finding.Finding {
	return (&run{engine: e, target: Target{Name: target}}).fromProblem(p)
}

func (r *run) fromProblem(p manifest.Problem) finding.Finding {
	f := r.completeAt(finding.Finding{
		Rule: p.Rule, Message: p.Message, Help: p.Help, Object: p.Object, Subject: p.Subject,
		Location: p.Location, Related: p.Related, Digest: p.Digest, HidesLimit: p.HidesLimit,
	}, manifest.Spot{})
	if p.Object == nil || p.Object.Derivation.Parent == nil {
		f.Related = slices.Concat(f.Related, r.ownersBehind(p))
	}
	return f
}

// complete adds what follows from a finding's rule and object.
func (r *run) complete(f finding.Finding) finding.Finding {
	rule := r.engine.rules[f.Rule]
	f.Level, f.Help, f.Target = cmp.Or(rule.Level, finding.Error), cmp.Or(f.Help, rule.Help), r.target.Name
	area, _, _ := strings.Cut(f.Rule, "/")
	if f.Object != nil && f.Object.LacksValues && f.Level == finding.Error && (area == "quota" || area == "admission") {
		f.Level = finding.Warning
		f.Notes = append(slices.Clip(f.Notes), "only a warning, since values that cannot be seen may change what the chart gives")
	}
	identity := f.Location.File
	if use := f.Location.Use; use.File != "" {
		at := manifest.Location{File: use.File, Line: use.Line, Column: use.Column}
		f.Related = slices.Concat(f.Related, []manifest.Related{{Message: "the variable is used here", Location: at}})
	}
	if o := f.Object; o != nil {
		f.Resource = &finding.Resource{APIVersion: o.APIVersion, Kind: o.KindName(), Namespace: o.Namespace, Name: o.Name}
		if o.Name != "" {
			identity = o.Type() + " " + o.Label()
		}
		// No line of a template can show the field.
		if manifest.HasNoLines(o.Origin) && !strings.Contains(f.Message, f.Field) {
			f.Message += " (at " + f.Field + ")"
		}
		if creator := o.Creator(); creator != nil {
			f.Message += " (created by " + creator.Label() + ")"
		}
		f.Related = slices.Concat(f.Related, creatorsOf(o), r.ownersOf(o))
	}
	f.ID = hashID(f.Rule, f.Target, identity, f.Field, f.Subject)
	return f
}

// completeAt is complete for a finding that may be about a spot of a part, which is reported as its instance's.
func (r *run) completeAt(f finding.Finding, spot manifest.Spot) finding.Finding {
	part, field := f.Object, f.Field
	f.Spot = spot
	if part == nil || part.Instance() == nil {
		return r.complete(f)
	}
	f.Object, f.Spot = part.Written(spot)
	f.Field = f.Spot.Path.String()
	f = r.complete(f)
	// The field of the instance may be that of several parts, and moves when a value is first written.
	f.ID = hashID(f.Rule, f.Target, f.Object.Type()+" "+part.Label(), field, f.Subject)
	return f
}

func hashID(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

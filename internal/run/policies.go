package run

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/run/config"
)

// PolicyRequest is what a command line says about the user's own Rego. Paths add to those of the configuration, and
// the rest overrides it.
type PolicyRequest struct {
	Paths, Data            []string
	Namespaces             []string
	AllNamespaces, Combine bool
	Timeout                time.Duration
}

// PolicyOptions joins the request's settings for the user's Rego to the configuration's.
func (j *Job) PolicyOptions() (policy.Options, error) {
	req, cfg := j.Policy, j.Config
	paths, data := slices.Concat(cfg.Policies, config.Paths(req.Paths...)), slices.Concat(cfg.Data, config.Paths(req.Data...))
	opts := policy.Options{
		Paths: config.Names(paths), Data: config.Names(data),
		Namespaces: cfg.PolicyNamespaces, AllNamespaces: cfg.AllNamespaces,
		Combine: req.Combine || cfg.Combine, Timeout: cmp.Or(req.Timeout, cfg.PolicyTimeout),
		Root: j.Root, Name: j.tree.ReportPath, OnRead: j.tree.NoteRead,
		Off:   func(id string) bool { return cfg.Level(id) == config.Off },
		Print: j.Warn, Warn: j.Warn,
	}
	if len(req.Namespaces) > 0 || req.AllNamespaces {
		opts.Namespaces, opts.AllNamespaces = req.Namespaces, req.AllNamespaces
	}
	if j.StdinName == "" {
		opts.StdinName = "stdin"
	}
	if len(paths) == 0 && (len(req.Data)+len(req.Namespaces) > 0 || req.AllNamespaces || req.Combine) {
		return opts, errors.New("--data, --policy-namespace, --all-namespaces and --combine need --policy: no policy is loaded unless it is named")
	}
	return opts, j.checkReadable(slices.Concat(paths, data))
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/run"
)

// policyFlags declares the flags about the user's own Rego.
func policyFlags(flags *pflag.FlagSet, req *run.PolicyRequest) {
	flags.VarP((*listFlag)(&req.Paths), "policy", "p", "`PATH` of your own Rego: native rules or conftest policies (repeatable)")
	flags.VarP((*listFlag)(&req.Data), "data", "d", "`PATH` of JSON and YAML that policies read as data (repeatable)")
	flags.StringSliceVar(&req.Namespaces, "policy-namespace", nil, "`PACKAGE` whose conftest rules run, or a glob (repeatable; default main)")
	flags.BoolVar(&req.AllNamespaces, "all-namespaces", false, "run the conftest rules of every package")
	flags.BoolVar(&req.Combine, "combine", false, "give conftest rules all of a target's objects as one input")
	flags.Var((*durationFlag)(&req.Timeout), "policy-timeout",
		fmt.Sprintf("`DURATION` that one of your rules may take on one object (default %s)", policy.DefaultTimeout))
}

// engineFlags declares the flags of a command that needs the rules but no manifests. The result loads them.
func engineFlags(flags *pflag.FlagSet) func(context.Context, streams) (*engine.Engine, error) {
	req := policyRequest(flags)
	return func(ctx context.Context, std streams) (*engine.Engine, error) {
		opts, err := policyOptions(ctx, std, *req, nil)
		if err != nil {
			return nil, err
		}
		return engine.New(engine.Options{Policies: opts, AllowIdle: true})
	}
}

func policyRequest(flags *pflag.FlagSet) *run.Request {
	req := &run.Request{}
	policyFlags(flags, &req.Policy)
	configFlag(flags, req)
	return req
}

// policyOptions reads the configuration. Adjust, if set, may change the job before its policies are worked out.
func policyOptions(ctx context.Context, std streams, req run.Request, adjust func(*run.Job)) (policy.Options, error) {
	job, err := run.Configure(ctx, req)
	if err != nil {
		return policy.Options{}, err
	}
	job.Warn = func(message string) { say(std.err, message) }
	if adjust != nil {
		adjust(job)
	}
	return job.PolicyOptions()
}

// listFlag is a textFlag that can be repeated.
type listFlag []string

func (f *listFlag) Type() string   { return "stringArray" }
func (f *listFlag) String() string { return "" }

func (f *listFlag) Set(text string) error {
	*f = append(*f, "")
	return textFlag{&(*f)[len(*f)-1]}.Set(text)
}

// durationFlag is above zero once it is set.
type durationFlag time.Duration

func (f *durationFlag) Type() string   { return "duration" }
func (f *durationFlag) String() string { return "" }

func (f *durationFlag) Set(text string) error {
	value, err := time.ParseDuration(text)
	if err != nil || value <= 0 {
		return errors.New("the value must be a duration above zero, such as 30s")
	}
	*f = durationFlag(value)
	return nil
}

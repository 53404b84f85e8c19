package run

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/run/krm"
	"github.com/manifest-audit/audit/internal/walker"
)

// RuleInvalidConfig reports a mistake in the configuration of function mode.
const RuleInvalidConfig = "function/invalid-config"

// Function is one run as a KRM function.
type Function struct {
	List    *krm.List
	Sources *krm.Sources
	// Job and Outputs are set once the configuration has been accepted.
	Job     *Job
	Outputs []Output

	unconfigured *Job
}

// NewFunction reads the ResourceList in the request's standard input.
func NewFunction(ctx context.Context, req Request) (*Function, error) {
	list, err := krm.Parse(cmp.Or(req.StdinName, "stdin"), req.Stdin)
	if err != nil {
		return nil, err
	}
	req.Paths = nil
	job, err := newJob(ctx, req)
	if err != nil {
		return nil, err
	}
	return &Function{List: list, Sources: list.Sources(job.tree, req.SourceDir), unconfigured: job}, nil
}

// Audit audits the items. Outputs are report files that the command line asks for.
func (f *Function) Audit(ctx context.Context, outputs []config.Output, warn func(string)) (*finding.Report, error) {
	job, target, err := f.plan()
	if err != nil {
		return nil, err
	}
	job.Warn = warn
	eng, err := job.NewEngine()
	if err != nil {
		return nil, err
	}
	if f.Outputs, err = job.Outputs(outputs); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(f.Outputs, func(o Output) bool { return isStdout(o.File.Name) }) {
		return nil, errors.New("in function mode only the ResourceList may go to standard output, so an output cannot")
	}
	f.Job = job
	items, err := f.List.Input(ctx, f.Sources, job.remotes)
	if err != nil {
		return nil, err
	}
	result, err := job.AuditInput(ctx, eng, target, items)
	if err != nil {
		return nil, err
	}
	return result, job.CheckOutputs(ctx, f.Outputs)
}

// plan takes the configuration from the functionConfig if that sets anything, and else from where any other run would.
func (f *Function) plan() (*Job, config.Target, error) {
	job, req := f.unconfigured, f.unconfigured.Request
	target := config.Target{Name: DefaultTarget}
	settings, err := f.List.Settings(f.Sources)
	switch {
	case err != nil:
		return nil, target, err
	case req.Base != "" || req.Baseline != "":
		return nil, target, errors.New("--base and --baseline cannot be used in function mode")
	case len(req.Only) > 1:
		return nil, target, errors.New("the items of a function are one target, so --target can be given only once")
	case settings.Config != nil && req.ConfigFile != "":
		return nil, target, errors.New("--config cannot be used with a functionConfig that has settings of its own")
	}
	job.Namespace = cmp.Or(req.Namespace, settings.Namespace)
	if settings.Config != nil {
		job.Config = settings.Config
		job.configTree = f.Sources.Tree().AndRoot()
	} else {
		err = job.loadConfig()
	}
	if err == nil {
		err = job.planRemotes()
	}
	if err == nil && len(req.Only) > 0 {
		if err = job.pickTargets(); err == nil {
			target = job.Targets[0]
		}
	}
	if err != nil {
		return nil, target, err
	}
	// The items stand where piped input would, so waivers for anything else do not count as unused.
	target.Paths, target.Charts = nil, nil
	job.Paths, job.Targets = []string{walker.StdinPath}, []config.Target{target}
	return job, target, nil
}

// ConfigFindings returns the mistakes in the configuration that err reports, if it reports any.
func (f *Function) ConfigFindings(err error) []finding.Finding {
	mistakes, _ := errors.AsType[config.Errors](err)
	if one, ok := errors.AsType[config.Error](err); ok {
		mistakes = config.Errors{one}
	}
	var findings []finding.Finding
	for _, m := range slices.DeleteFunc(slices.Clone(mistakes), func(m config.Error) bool { return m.Location.File == "" }) {
		found := finding.Finding{Rule: RuleInvalidConfig, Level: finding.Error, Message: m.Message, Location: m.Location}
		if found.Resource = f.List.ConfigResource(); found.Resource != nil && found.Resource.Kind == config.Kind {
			found.Field = m.Field.String()
		}
		findings = append(findings, found)
	}
	return findings
}

func isStdout(path string) bool {
	stdout, err := os.Stdout.Stat()
	if err != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && os.SameFile(stdout, info)
}

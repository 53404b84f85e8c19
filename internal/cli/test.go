package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/run"
)

func testCommand() command {
	return command{
		name:    "test",
		usage:   "[flags] [DIR...]",
		summary: "Run Rego unit tests with audit's builtins and library",
		details: `With no DIR, it tests the policies of .audit.yaml, else ./policy, else the working directory.

Exit code 0: all passed. 1: a test failed, or coverage is too low. 2: could not run, or found no test.`,
		examples: "audit test policy\naudit test --coverage --run sidecar policy",
		maxArgs:  unlimited,
		setup: func(flags *pflag.FlagSet) action {
			t := &testFlags{format: "text"}
			flags.StringVar(&t.pattern, "run", "", "run only the tests whose file or name matches `REGEXP`")
			flags.BoolVar(&t.coverage, "coverage", false, "show the lines that no test reached")
			flags.Float64Var(&t.threshold, "threshold", 0, "fail if coverage is below `PERCENT`")
			flags.Var(choiceFlag{&t.format, []string{"text", "json"}}, "format", "`FORMAT` of the results: text (default), json")
			flags.BoolVarP(&t.verbose, "verbose", "v", false, "list every test, with what it printed")
			t.request = policyRequest(flags)
			return t.run
		},
	}
}

type testFlags struct {
	request           *run.Request
	pattern, format   string
	coverage, verbose bool
	threshold         float64
}

func (t *testFlags) run(ctx context.Context, std streams, dirs []string) error {
	pattern, err := regexp.Compile(t.pattern)
	if err != nil {
		return fmt.Errorf("--run: %w", err)
	}
	if !(0 <= t.threshold && t.threshold <= 100) {
		return fmt.Errorf("--threshold: %v is not between 0 and 100", t.threshold)
	}
	policies, err := policyOptions(ctx, std, *t.request, func(job *run.Job) { chooseTests(job, dirs) })
	if err != nil {
		return err
	}
	policies.Off = nil // A rule is tested even where it is switched off.
	report, err := engine.Test(ctx, engine.TestOptions{Policies: policies, Run: pattern, Coverage: t.coverage || t.threshold > 0})
	if err != nil {
		return err
	}
	if t.format == "json" {
		err = std.printJSON(ctx, report)
	} else {
		err = std.print(ctx, func(w io.Writer) error { return t.write(w, report) })
	}
	if err != nil {
		return err
	}
	if reached := percentCovered(report.Coverage...); reached < t.threshold {
		fmt.Fprintf(std.err, "audit: coverage is %.1f%%, below the threshold of %v%%\n", reached, t.threshold)
		return errFindings
	}
	if slices.ContainsFunc(report.Tests, func(v policy.Verdict) bool { return v.Status == policy.Failed }) {
		return errFindings
	}
	return nil
}

// chooseTests makes the named directories, or else the default one, the job's policies.
func chooseTests(job *run.Job, dirs []string) {
	job.Policy.Paths = append(job.Policy.Paths, dirs...)
	if len(dirs) > 0 {
		job.Config.Policies = nil
	}
	if len(job.Policy.Paths)+len(job.Config.Policies) > 0 {
		return
	}
	job.Policy.Paths = []string{"."}
	if info, err := os.Stat("policy"); err == nil && info.IsDir() {
		job.Policy.Paths = []string{"policy"}
	}
}

func (t *testFlags) write(w io.Writer, results *engine.TestReport) error {
	counts := map[policy.Status]int{}
	for _, v := range results.Tests {
		if counts[v.Status]++; v.Status == policy.Passed && !t.verbose {
			continue
		}
		fmt.Fprintf(w, "%s %s (%s:%d)\n", strings.ToUpper(string(v.Status)), report.Lines(v.Name), report.Lines(v.File), v.Line)
		for _, line := range slices.Concat(v.Reasons, v.Output) {
			fmt.Fprintf(w, "  %s\n", report.Lines(line))
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, file := range results.Coverage {
		fmt.Fprintf(table, "%s\t%5.1f%%", report.Lines(file.File), percentCovered(file))
		if len(file.Missed) > 0 {
			fmt.Fprint(table, "  not reached: ", lineRanges(file.Missed))
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintf(table, "%d passed, %d failed, %d skipped", counts[policy.Passed], counts[policy.Failed], counts[policy.Skipped])
	if len(results.Coverage) > 0 {
		fmt.Fprintf(table, "; %.1f%% of lines covered", percentCovered(results.Coverage...))
	}
	fmt.Fprintln(table)
	return table.Flush()
}

// percentCovered is zero for no lines at all, so that a threshold is not met by having nothing to cover.
func percentCovered(files ...engine.Coverage) float64 {
	covered, lines := 0, 0
	for _, file := range files {
		covered, lines = covered+file.Covered, lines+file.Covered+len(file.Missed)
	}
	return 100 * float64(covered) / float64(max(lines, 1))
}

// lineRanges writes sorted lines as "3-5, 9".
func lineRanges(lines []int) string {
	var ranges []string
	for i, line := range lines {
		if i == 0 || lines[i-1] != line-1 {
			ranges = append(ranges, strconv.Itoa(line))
			continue
		}
		first, _, _ := strings.Cut(ranges[len(ranges)-1], "-")
		ranges[len(ranges)-1] = first + "-" + strconv.Itoa(line)
	}
	return strings.Join(ranges, ", ")
}

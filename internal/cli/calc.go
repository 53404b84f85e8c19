package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/calc"
	"github.com/manifest-audit/audit/internal/domain/quantity"
)

func calcCommand() command {
	return command{
		name:    "calc",
		usage:   "EXPR [NAME=QUANTITY...] | --against [flags] [PATH...] EXPR",
		summary: "Print the value of a SidecarSet's resource expression, or try it on workloads",
		details: `The value is the one that OpenKruise computes. An expression that has none gives exit code 1.

With --against, the expression takes the place of a SidecarSet's own, and each workload and namespace is shown before and
after. Inputs without a SidecarSet get one more sidecar in every workload. Exit code 1 then says that something could not
be read, or that a sidecar/ rule gives an error; a quota that is exceeded does not. The other flags need --against.`,
		examples: `audit calc 'max(cpu*50%, 50m)' cpu=200m
audit calc 'memory/4 + 64Mi' memory=1Gi
audit calc --against clusters/prod 'max(cpu*25%, 100m)'
audit calc --against apps --sidecarset mesh --resource limits.memory memory/2`,
		minArgs: 1,
		maxArgs: unlimited,
		literal: func(args []string) bool { return !slices.ContainsFunc(args, startsAgainst) },
		setup: func(flags *pflag.FlagSet) action {
			a := &againstFlags{format: "text"}
			a.declare(flags)
			return func(ctx context.Context, std streams, args []string) error {
				if flags.Changed("against") {
					return a.run(ctx, std, args)
				}
				for _, arg := range args {
					if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "--") && name != "--help" && flags.Lookup(name[2:]) != nil {
						return fmt.Errorf("%s needs --against", name)
					}
				}
				return calculate(std, args)
			}
		},
	}
}

func startsAgainst(arg string) bool {
	return arg == "--against" || strings.HasPrefix(arg, "--against=")
}

func calculate(std streams, args []string) error {
	vars := map[string]resource.Quantity{}
	for _, arg := range args[1:] {
		name, text, found := strings.Cut(arg, "=")
		if !found || name == "" {
			return fmt.Errorf("%q is not NAME=QUANTITY; an expression with spaces needs quotes", arg)
		}
		value, err := quantity.Parse(text)
		if err != nil {
			return fmt.Errorf("%s is %.70q: %w", name, text, err)
		}
		if _, repeated := vars[strings.ToLower(name)]; repeated {
			return fmt.Errorf("%s is given twice", name)
		}
		vars[strings.ToLower(name)] = value
	}
	result, err := calc.Eval(args[0], vars)
	for _, literal := range result.Malformed {
		fmt.Fprintf(std.err, "audit: warning: %q is not a quantity, and the cluster silently reads it as 0\n", literal)
	}
	if result.Overflow {
		fmt.Fprintln(std.err, "audit: warning: a step overflows, so the cluster's figure is arbitrary")
	}
	if err != nil {
		say(std.err, err.Error())
		return errFindings
	}
	for _, warning := range calc.Pitfalls(args[0]) {
		say(std.err, "warning: "+warning)
	}
	_, err = fmt.Fprintln(std.out, result)
	return err
}

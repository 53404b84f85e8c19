package cli

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/calc"
	"github.com/manifest-audit/audit/internal/domain/quantity"
)

func calcCommand() command {
	return command{
		name:    "calc",
		usage:   "EXPR [NAME=QUANTITY...]",
		summary: "Print the value of a SidecarSet's resource expression",
		details: "The value is the one that OpenKruise computes. An expression that has none gives exit code 1.",
		examples: `audit calc 'max(cpu*50%, 50m)' cpu=200m
audit calc 'memory/4 + 64Mi' memory=1Gi`,
		minArgs: 1,
		maxArgs: unlimited,
		literal: true,
		setup:   withoutFlags(calculate),
	}
}

func calculate(_ context.Context, std streams, args []string) error {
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

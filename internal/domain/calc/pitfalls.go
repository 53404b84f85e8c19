package calc

import (
	"cmp"
	"fmt"
	"regexp"
)

// Pitfalls returns what goes wrong with an expression in a SidecarSet, although Eval gives it a value. OpenKruise first
// tries it with its variable as the number 1, and on a pod binds one variable, which a case-sensitive search picks.
func Pitfalls(expr string) []string {
	variable := cmp.Or(Variable(expr), "cpu")
	var pitfalls []string
	if _, err := Trial(expr, variable); err != nil {
		pitfalls = append(pitfalls, fmt.Sprintf("OpenKruise will refuse a SidecarSet with this expression: "+
			"it fails its trial run, with %s as the number 1: %v", variable, err))
	}
	if variable == "memory" && !regexp.MustCompile(`\bmemory\b`).MatchString(expr) {
		pitfalls = append(pitfalls, "OpenKruise will refuse the pods: it finds the variable memory only in lower case")
	}
	return pitfalls
}

// Variable returns cpu if an expression reads that, else memory if it reads that, and else "".
func Variable(expr string) string {
	used := map[string]bool{}
	_, _ = run(expr, func(name string) (value, bool) { // Only the names are wanted.
		used[name] = true
		return value{number: 1}, true
	})
	switch {
	case used["cpu"]:
		return "cpu"
	case used["memory"]:
		return "memory"
	}
	return ""
}

package cli

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// checkJSON is the script command `json FILE PATH WANT`. The steps of PATH are separated by colons. In a list, a step is
// an index, len for the length, or KEY=VALUE to keep the items that have it; any other step is taken in each item. What
// is found, joined by spaces, must be WANT: `json stdout findings:rule=quota/exceeded:location:line '8 21'`.
func checkJSON(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 3 {
		ts.Fatalf("usage: json FILE PATH WANT")
	}
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &value))
	for step := range strings.SplitSeq(args[1], ":") {
		value = take(value, step)
	}
	if got := show(value); (got == args[2]) == negated {
		ts.Fatalf("%s is %q, expected %q", args[1], got, args[2])
	}
}

func take(value any, step string) any {
	if object, ok := value.(map[string]any); ok {
		return object[step]
	}
	list, ok := value.([]any)
	index, err := strconv.Atoi(step)
	switch {
	case !ok || err == nil && index >= len(list):
		return nil
	case err == nil:
		return list[index]
	case step == "len":
		return len(list)
	}
	key, want, filter := strings.Cut(step, "=")
	taken := []any{}
	for _, item := range list {
		if !filter {
			taken = append(taken, take(item, step))
		} else if show(take(item, key)) == want {
			taken = append(taken, item)
		}
	}
	return taken
}

func show(value any) string {
	list, ok := value.([]any)
	switch {
	case value == nil:
		return "null"
	case !ok:
		return fmt.Sprint(value)
	}
	words := make([]string, len(list))
	for i, item := range list {
		words[i] = show(item)
	}
	return strings.Join(words, " ")
}

package engine

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

var update = flag.Bool("update", false, "rewrite the generated files") //nolint:gochecknoglobals // A test flag.

// capabilitiesFile gives each builtin one line, so that a change to one is a change of one line.
func capabilitiesFile(t *testing.T) []byte {
	t.Helper()
	compact := func(value any) []byte {
		text, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	c := capabilities()
	var lines [][]byte
	for _, b := range c.Builtins {
		if ourBuiltins()[b.Name] == nil {
			b = b.Minimal() // Tools have their own manual of OPA's builtins.
		}
		lines = append(lines, compact(b))
	}
	return fmt.Appendf(nil, "{\n  \"allow_net\": [],\n  \"features\": %s,\n  \"future_keywords\": %s,\n  \"builtins\": [\n    %s\n  ]\n}\n",
		compact(c.Features), compact(c.FutureKeywords), bytes.Join(lines, []byte(",\n    ")))
}

func TestGeneratedCapabilitiesFile(t *testing.T) {
	got := capabilitiesFile(t)
	checkGenerated(t, "rego/capabilities.json", got)
	loaded, err := ast.LoadCapabilitiesJSON(bytes.NewReader(got))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{
		"quantity.calc": true, "parse_config": true, "sprintf": true, "http.send": false, "net.lookup_ip_addr": false, "opa.runtime": false,
	} {
		if loaded.ContainsBuiltin(name) != want {
			t.Errorf("%s is listed: %t, want %t", name, !want, want)
		}
	}
}

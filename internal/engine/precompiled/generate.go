//go:build ignore

// This program writes the compiled built-in policies to the file that it is given. `make build` runs it.
package main

import (
	"log"
	"os"

	"github.com/manifest-audit/audit/internal/engine"
)

func main() {
	content, err := engine.Precompile()
	if err == nil {
		err = os.WriteFile(os.Args[1], content, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// Package rego embeds the Rego that the rules share.
package rego

import "embed"

// Files holds the core modules, the stable library, the phases and the named sets of kinds.
//
//go:embed */* kinds.yaml
var Files embed.FS

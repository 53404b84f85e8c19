// Package policies embeds the built-in rules and their catalogs, one directory per area.
package policies

import "embed"

// Files holds every area.
//
//go:embed */*
var Files embed.FS

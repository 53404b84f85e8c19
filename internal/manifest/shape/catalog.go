package shape

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// partsFile holds the anchors that the other files of a catalog may use.
const partsFile = "parts.yaml"

// Catalog maps each type to its shape as written.
type Catalog map[string]manifest.Value

// Load reads a folder with parts.yaml and one file for each area. That has one key, with the area's types below it.
func Load(folder fs.FS) (Catalog, error) {
	areas, err := fs.Glob(folder, "*.yaml")
	if err != nil {
		return nil, err
	}
	var whole []byte
	for _, name := range append([]string{partsFile}, slices.DeleteFunc(areas, func(name string) bool { return name == partsFile })...) {
		text, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, err
		}
		whole = append(whole, text...)
	}
	value, err := document.ParseValue("shapes", whole)
	catalog := Catalog{}
	for area, types := range value.Entries() {
		for typ, written := range types.Entries() {
			if catalog[typ].IsSet() {
				return nil, fmt.Errorf("%s is declared again in %s", typ, area)
			}
			if area != "parts" {
				catalog[typ] = written
			}
		}
	}
	return catalog, err
}

// Of returns the shape of a type. One that is not declared has no fields.
func (c Catalog) Of(typ string) (*Shape, error) {
	if written, declared := c[typ]; declared {
		return Parse(written)
	}
	return &Shape{fields: map[string]*field{}}, nil
}

package config

import (
	"slices"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

// Source names a directory or file that stands in for a remote.
type Source struct {
	URL  string
	Path Path
}

func (d *decoder) sources(n node) []Source {
	var sources []Source
	d.items(n, func(n node) {
		var s Source
		d.fields(n, []string{"url", "path"}, fields{
			"url": func(n node) {
				s.URL = d.text(n)
				if s.URL != "" && slices.ContainsFunc(sources, func(earlier Source) bool { return remote.SameURL(earlier.URL, s.URL) }) {
					d.errs.Add(d.at(n), "two sources stand in for %s", remote.Printable(s.URL))
				}
			},
			"path": func(n node) { s.Path = d.path(n) },
		})
		sources = append(sources, s)
	})
	return sources
}

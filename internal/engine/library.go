package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/operator"
	"github.com/manifest-audit/audit/internal/engine/precompiled"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/policies"
	"github.com/manifest-audit/audit/rego"
)

// library is all the Rego that a run could use.
type library struct {
	modules []*module
	// kindSets are the names that stand for several types.
	kindSets map[string][]string
	// catalogs maps a name under audit.catalog to its file among the policies.
	catalogs map[string]string
	policies fs.FS
	// declarations compiles those of workloads, once for all targets.
	declarations *operator.Catalog
	// shapes is the folder of that name in rego.
	shapes fs.FS
	// precompiled is nil unless the binary was built with that of these very modules.
	precompiled precompiled.Modules
}

func embeddedLibrary() (*library, error) { return readLibrary(rego.Files, policies.Files) }

func readLibrary(regoFiles, policyFiles fs.FS) (*library, error) {
	shapes, err := fs.Sub(regoFiles, "shapes")
	lib := &library{catalogs: map[string]string{}, policies: policyFiles, declarations: operator.NewCatalog(policyFiles), shapes: shapes}
	err = errors.Join(err, lib.readFolder("rego", regoFiles), lib.readFolder("policies", policyFiles), lib.readKindSets(regoFiles))
	if err == nil {
		lib.precompiled = precompiled.Embedded(lib.fingerprint())
		err = lib.readOutlines()
	}
	if err != nil {
		return nil, fmt.Errorf("read the built-in policies: %w", err)
	}
	return lib, nil
}

func (lib *library) readFolder(root string, files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if stem, isYAML := strings.CutSuffix(name, ".yaml"); isYAML && root == "policies" {
			lib.catalogs[catalogPrefix+strings.ReplaceAll(stem, "/", ".")] = name
		}
		if err != nil || !strings.HasSuffix(name, ".rego") || strings.HasSuffix(name, "_test.rego") {
			return err
		}
		text, err := fs.ReadFile(files, name)
		lib.modules = append(lib.modules, newModule(path.Join(root, name), string(text)))
		return err
	})
}

func (lib *library) readKindSets(regoFiles fs.FS) error {
	const file = "kinds.yaml"
	text, err := fs.ReadFile(regoFiles, file)
	if err != nil {
		return err
	}
	value, err := document.ParseValue(file, text)
	if err != nil {
		return err
	}
	return term.Decode(term.FromValue(value), &lib.kindSets, nil)
}

func (lib *library) readOutlines() error {
	errs := make([]error, len(lib.modules))
	parallel.For(runtime.GOMAXPROCS(0), len(lib.modules), func(i int) {
		m := lib.modules[i]
		if stored, found := lib.precompiled[m.file]; found {
			errs[i] = json.Unmarshal([]byte(stored.Outline), &m.outline)
		} else {
			errs[i] = m.readOutline()
		}
	})
	return errors.Join(errs...)
}

// matches reports whether a list of kinds, as metadata writes them, takes in the type. An empty list takes in all.
func (lib *library) matches(kinds []string, typ string) bool {
	return len(kinds) == 0 || slices.ContainsFunc(kinds, func(kind string) bool {
		group, wholeGroup := strings.CutSuffix(kind, "*")
		return kind == typ || wholeGroup && strings.HasPrefix(typ, group) || len(lib.kindSets[kind]) > 0 && lib.matches(lib.kindSets[kind], typ)
	})
}

// labelledTypes returns the entries of the kind sets that have the form type#label, and that the target meets.
func (lib *library) labelledTypes(inv *inventory.Inventory) []string {
	var met []string
	for _, set := range lib.kindSets {
		for _, entry := range set {
			if typ, label, ok := strings.Cut(entry, "#"); ok && len(inv.ByLabel(typ, label)) > 0 {
				met = append(met, entry)
			}
		}
	}
	return met
}

// mentioningTypes returns the entries of the kind sets that have the form kind~text, and that the target meets.
func (lib *library) mentioningTypes(inv *inventory.Inventory, types []string) []string {
	var met []string
	for _, set := range lib.kindSets {
		for _, entry := range set {
			kind, text, ok := strings.Cut(entry, "~")
			if ok && slices.ContainsFunc(types, func(typ string) bool {
				return lib.matches([]string{kind}, typ) && len(inv.Mentioning(typ, text)) > 0
			}) {
				met = append(met, entry)
			}
		}
	}
	return met
}

// among returns the test of whether a list of kinds takes in any of the types.
func (lib *library) among(types []string) func(kinds []string) bool {
	return func(kinds []string) bool {
		return len(kinds) == 0 || slices.ContainsFunc(types, func(typ string) bool { return lib.matches(kinds, typ) })
	}
}

// selection returns the modules to compile for a target that holds these types: those with an entry that can run, and
// what they mention.
func (lib *library) selection(types []string, wanted func(entryKind) bool) []*module {
	present := lib.among(types)
	var usable, roots []*module
	for _, m := range lib.modules {
		if !present(m.Custom.Needs) {
			continue
		}
		usable = append(usable, m)
		if slices.ContainsFunc(m.Entries, func(kind entryKind) bool {
			return wanted(kind) && (!kind.perObject() || present(m.Custom.Kinds))
		}) {
			roots = append(roots, m)
		}
	}
	return closure(roots, usable)
}

// closure returns the modules of all that are roots, or that a root mentions directly or not, in the order of all.
func closure(roots, all []*module) []*module {
	reached, followed := map[*module]bool{}, map[string]bool{}
	var visit func(m *module)
	visit = func(m *module) {
		reached[m] = true
		for _, mention := range m.Mentions {
			if followed[mention] {
				continue
			}
			followed[mention] = true
			for _, other := range all {
				if !reached[other] && overlaps(mention, other.Name) {
					visit(other)
				}
			}
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return slices.DeleteFunc(slices.Clone(all), func(m *module) bool { return !reached[m] })
}

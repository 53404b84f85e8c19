package project

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

// The lists are read as in IsSourcePermitted, isDestinationMatched and IsGroupKindNamePermitted.
// https://github.com/argoproj/argo-cd/blob/master/pkg/apis/application/v1alpha1/app_project_types.go

// A pattern reports whether a text may match it.
type pattern func(string) bool

func compile(text string, separators ...rune) pattern {
	compiled, err := glob.Compile(text, separators...)
	if err != nil || text == "*" {
		return func(string) bool { return true }
	}
	return compiled.Match
}

// canBeJudged reports whether a value is absent or a list, and has no pattern that denies or is unknown.
func canBeJudged(list manifest.Value) bool {
	isPlain := func(v manifest.Value) bool { return !strings.HasPrefix(v.Str(), "!") && !manifest.IsUnknown(v.Str()) }
	for _, item := range list.Items() {
		if !isPlain(item) {
			return false
		}
		for _, field := range item.Entries() {
			if !isPlain(field) {
				return false
			}
		}
	}
	return !list.IsSet() || list.Kind() == manifest.List
}

// repositories are a project's sourceRepos.
type repositories []pattern

func repositoriesOf(list manifest.Value, granted []string) repositories {
	if !canBeJudged(list) || slices.Contains(granted, "") {
		return repositories{compile("*")}
	}
	texts := slices.Clone(granted)
	for _, item := range list.Items() {
		texts = append(texts, argo.TextOf(item))
	}
	var patterns repositories
	for _, text := range texts {
		// Normalizing escapes the braces of a choice, which is no ground for an error.
		patterns = append(patterns, compile(normalized(text), '/'), compile(strings.TrimPrefix(asURL(text), "ssh://"), '/'))
	}
	return patterns
}

func (r repositories) permit(repoURL string) bool {
	normal := normalized(repoURL)
	return manifest.IsUnknown(repoURL) || slices.ContainsFunc(r, func(matches pattern) bool { return matches(normal) })
}

// normalized is NormalizeGitURL, by which all that is no URL is equal.
// https://github.com/argoproj/argo-cd/blob/master/util/git/git.go
func normalized(repoURL string) string {
	parsed, err := url.Parse(asURL(repoURL))
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(parsed.String(), "ssh://")
}

// asURL gives git@host:path its scheme, and drops case and the suffix.
func asURL(repoURL string) string {
	text := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(repoURL)), ".git")
	if user, rest, _ := strings.Cut(text, "@"); rest != "" && !strings.ContainsAny(user, "/:") && !strings.Contains(rest, "@") {
		return "ssh://" + strings.Replace(text, ":", "/", 1)
	}
	return text
}

// A destination is an entry of a project's destinations. Name and server are nil if they are not given.
type destination struct{ name, server, namespace pattern }

type destinations []destination

func destinationsOf(list manifest.Value, granted []string) destinations {
	if !canBeJudged(list) {
		granted = []string{""}
	}
	var entries destinations
	for _, server := range granted {
		entries = append(entries, destination{server: compile(cmp.Or(strings.TrimRight(server, "/"), "*")), namespace: compile("*")})
	}
	for _, item := range list.Items() {
		entry := destination{namespace: compile(argo.TextOf(item.Get("namespace")))}
		if name := argo.TextOf(item.Get("name")); name != "" {
			entry.name = compile(name)
		}
		if server := argo.TextOf(item.Get("server")); server != "" {
			entry.server = compile(server)
		}
		entries = append(entries, entry)
	}
	return entries
}

// on returns the entries that may match a cluster, of which the name or the server may be unknown and so empty.
func (d destinations) on(cluster argo.Cluster) destinations {
	mayMatch := func(matches pattern, text string) bool { return matches != nil && (text == "" || matches(text)) }
	return slices.DeleteFunc(slices.Clone(d), func(entry destination) bool {
		return !mayMatch(entry.name, cluster.Name) && !mayMatch(entry.server, cluster.Server)
	})
}

func (d destinations) permit(namespace string) bool {
	return slices.ContainsFunc(d, func(entry destination) bool { return manifest.IsUnknown(namespace) || entry.namespace(namespace) })
}

// kindLists are the whitelist and the blacklist for the kinds of one scope.
type kindLists struct{ allowed, denied kindList }

// A kindList that is not judged refuses nothing.
type kindList struct {
	field    string
	isJudged bool
	entries  []kindEntry
}

type kindEntry struct{ group, kind, name string }

func kindListsOf(spec manifest.Value, scope argo.Scope) kindLists {
	read := func(field string) kindList {
		written := spec.Get(field)
		list := kindList{field: field, isJudged: canBeJudged(written) && (written.IsSet() || scope == argo.ClusterScoped)}
		for _, item := range written.Items() {
			entry := kindEntry{group: item.Get("group").Str(), kind: item.Get("kind").Str()}
			if scope == argo.ClusterScoped {
				entry.name = argo.TextOf(item.Get("name"))
			}
			list.entries = append(list.entries, entry)
		}
		return list
	}
	if scope == argo.ClusterScoped {
		return kindLists{read("clusterResourceWhitelist"), read("clusterResourceBlacklist")}
	}
	return kindLists{read("namespaceResourceWhitelist"), read("namespaceResourceBlacklist")}
}

// refusing returns the field of the list that refuses an object, or "".
func (l kindLists) refusing(o *manifest.Object) string {
	switch {
	case l.denied.isJudged && l.denied.holds(o, false):
		return l.denied.field
	case l.allowed.isJudged && !l.allowed.holds(o, true):
		return l.allowed.field
	}
	return ""
}

// holds takes ifUnknown for whether a name that is not known matches. These patterns are those of path.Match.
func (l kindList) holds(o *manifest.Object, ifUnknown bool) bool {
	matches := func(pattern, text string) bool {
		matched, err := path.Match(pattern, text)
		return matched && err == nil
	}
	return slices.ContainsFunc(l.entries, func(entry kindEntry) bool {
		switch {
		case !matches(entry.kind, o.Kind) || !matches(entry.group, o.Group()):
			return false
		case entry.name == "":
			return true
		case o.Name == "" || manifest.IsUnknown(o.Name):
			return ifUnknown
		}
		return matches(entry.name, o.Name)
	})
}

// Package remote finds what a repository names and does not hold: charts, other repositories, artifacts and files.
//
// It opens no connection. A Resolver gives a stand-in, which is a directory that the user named, or else what the lock
// pins and the cache holds. Only `audit fetch` fills those two.
package remote

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Kind says how a remote is fetched.
type Kind string

// The kinds of remote.
const (
	// Chart is a chart of a Helm repository that is served over HTTP.
	Chart Kind = "chart"
	OCI   Kind = "oci"
	Git   Kind = "git"
	File  Kind = "file"
)

// By says what the text of a Revision is.
type By string

// The ways to ask for a revision. A Chart has only ByRange, and a File none.
const (
	// ByRange is a version as exact text, or failing that a range of versions.
	ByRange By = "range"
	// ByVersions is a range in which a tag as short as v1.2 is a version too.
	ByVersions By = "versions"
	ByTag      By = "tag"
	ByDigest   By = "digest"
	ByCommit   By = "commit"
	ByBranch   By = "branch"
	// ByRef is the full name of a git ref, such as refs/pull/7/head.
	ByRef By = "ref"
	// ByName is HEAD, a commit, a ref, a tag or a branch: whichever git takes it for.
	ByName By = "name"
)

// Revision is what is asked of a remote.
type Revision struct {
	By   By
	Text string
}

// Request asks for one remote.
type Request struct {
	Kind Kind
	// URL is the address to fetch from. It may hold a password or a token, so only String and Key are fit to print.
	URL string
	// Name is that of a Chart within its repository.
	Name     string
	Revision Revision
	// Filter is a regular expression that the tags in an OCI range must match.
	Filter string
	// TagPrefix is what the tags of ByVersions have in front of their versions.
	TagPrefix string
	// MediaType picks an OCI layer.
	MediaType string
	// PlainHTTP says that an OCI registry is served without TLS.
	PlainHTTP bool
	// Submodules says that those of a git repository are wanted too.
	Submodules bool
}

// ChartRequest asks for a chart of a Helm repository or, if that starts with oci://, of a registry.
func ChartRequest(repository, name, version string) Request {
	version = cmp.Or(strings.TrimSpace(version), "*")
	if !strings.HasPrefix(strings.ToLower(repository), "oci://") {
		return Request{Kind: Chart, URL: repository, Name: name, Revision: Revision{ByRange, version}}
	}
	revision := Revision{ByRange, version}
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err == nil {
		// https://helm.sh/docs/topics/registries/#oci-feature-deprecation-and-behavior-changes-with-v380
		revision = Revision{ByTag, strings.ReplaceAll(version, "+", "_")}
	}
	if _, digest, pinned := strings.Cut("@"+version, "@sha256:"); pinned {
		revision = Revision{ByDigest, "sha256:" + digest}
	}
	return Request{Kind: OCI, URL: strings.TrimRight(repository, "/") + "/" + name, Revision: revision}
}

// Key is the URL in the form in which two spellings of it are equal.
func (r Request) Key() string { return Key(r.Kind, r.URL) }

// ID is what the lock knows a request by. It holds no secret.
type ID struct {
	Kind Kind
	Key  string
	Name string
	Ask  string
}

// ID returns the request's ID.
func (r Request) ID() ID {
	id := ID{Kind: r.Kind, Key: r.Key(), Name: r.Name, Ask: r.Revision.Text}
	if r.Kind == OCI || r.Kind == Git {
		id.Ask = string(r.Revision.By) + ":" + r.Revision.Text
	}
	if r.Filter != "" {
		id.Ask += " filter:" + r.Filter
	}
	if r.TagPrefix != "" {
		id.Ask += " prefix:" + r.TagPrefix
	}
	return id
}

func (id ID) String() string {
	return strings.Join(strings.Fields(string(id.Kind)+" "+id.Key+" "+id.Name+" "+id.Ask), " ")
}

// String names the request in a sentence.
func (r Request) String() string {
	address := Printable(r.URL)
	switch r.Kind {
	case Chart:
		return "the chart " + r.Name + " " + r.Revision.Text + " of " + address
	case OCI:
		return "the artifact " + address + " at " + r.Revision.Text
	case Git:
		return "the repository " + address + " at " + r.TagPrefix + r.Revision.Text
	}
	return "the file " + address
}

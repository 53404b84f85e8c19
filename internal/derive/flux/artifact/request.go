package artifact

import (
	"strings"

	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// requestOf returns what the spec of a GitRepository, OCIRepository or Bucket asks for.
func requestOf(typ string, spec manifest.Value) remote.Request {
	switch typ {
	case toolkit.GitRepository:
		return gitRequest(spec)
	case toolkit.OCIRepository:
		return ociRequest(spec)
	}
	// A bucket is never fetched. Its stand-in is found as an artifact's is.
	return remote.Request{Kind: remote.OCI, URL: strings.TrimRight(spec.Get("endpoint").Text(), "/") + "/" + spec.Get("bucketName").Text()}
}

// https://github.com/fluxcd/pkg/blob/e2cfd1a2d181/git/gogit/client.go
func gitRequest(spec manifest.Value) remote.Request {
	ref := spec.Get("ref")
	return remote.Request{
		Kind: remote.Git, URL: spec.Get("url").Text(), Submodules: spec.Get("recurseSubmodules").IsTrue(),
		Revision: firstGiven(
			remote.Revision{By: remote.ByCommit, Text: ref.Get("commit").Text()},
			remote.Revision{By: remote.ByRef, Text: ref.Get("name").Text()},
			remote.Revision{By: remote.ByRange, Text: ref.Get("semver").Text()},
			remote.Revision{By: remote.ByTag, Text: ref.Get("tag").Text()},
			remote.Revision{By: remote.ByBranch, Text: ref.Get("branch").Text()},
			remote.Revision{By: remote.ByBranch, Text: "master"},
		),
	}
}

// https://github.com/fluxcd/source-controller/blob/39b711b111fa/internal/controller/ocirepository_controller.go
func ociRequest(spec manifest.Value) remote.Request {
	ref := spec.Get("ref")
	request := remote.Request{
		Kind: remote.OCI, URL: spec.Get("url").Text(),
		MediaType: spec.Get("layerSelector", "mediaType").Text(), PlainHTTP: spec.Get("insecure").IsTrue(),
		Revision: firstGiven(
			remote.Revision{By: remote.ByDigest, Text: ref.Get("digest").Text()},
			remote.Revision{By: remote.ByRange, Text: ref.Get("semver").Text()},
			remote.Revision{By: remote.ByTag, Text: strings.ReplaceAll(ref.Get("tag").Text(), "+", "_")},
			remote.Revision{By: remote.ByTag, Text: "latest"},
		),
	}
	if request.Revision.By == remote.ByRange {
		request.Filter = ref.Get("semverFilter").Text()
	}
	return request
}

func firstGiven(revisions ...remote.Revision) remote.Revision {
	for _, revision := range revisions {
		if revision.Text != "" {
			return revision
		}
	}
	return remote.Revision{}
}

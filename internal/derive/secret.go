package derive

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// SecretInRequest completes a sentence about a remote for which HoldsSecret is true.
const SecretInRequest = "has a Secret's value in its address or version, and so is never fetched; name a copy with --source"

// HoldsSecret reports whether a request has a value of a Secret that was filled into one of the objects it is made from.
// A fetch would send that to a server, print it, and write it to the lock.
func HoldsSecret(request remote.Request, from ...*manifest.Object) bool {
	concealer := manifest.Concealer(from...)
	isSecret := func(text string) bool { return concealer.Replace(text) != text }
	return concealer != nil && slices.ContainsFunc([]string{request.URL, request.Name, request.Revision.Text, request.Filter, request.TagPrefix, request.MediaType}, isSecret)
}

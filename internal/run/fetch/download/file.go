package download

import (
	"context"
	"errors"
	"fmt"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

func (t *transfer) getFile(ctx context.Context, pin *remote.Pin) (remote.Pin, error) {
	address, err := parseURL(t.request.URL)
	if err != nil {
		return remote.Pin{}, err
	}
	blob := remote.Download{MaxSize: remote.MaxFileSize}
	if pin != nil {
		blob.Digest = pin.Digest
	}
	client := guard{network: t.network, allowsHTTP: address.Scheme == "http"}.client()
	digest, err := t.store(ctx, resource{sender: client, url: address}, blob)
	switch {
	case errors.Is(err, remote.ErrWrongDigest):
		return remote.Pin{}, errChanged
	case isDenied(err):
		return remote.Pin{}, fmt.Errorf("%w; there is no login for a file, so name a copy with --source", err)
	case err != nil:
		return remote.Pin{}, err
	}
	return remote.Pin{Digest: digest}, nil
}

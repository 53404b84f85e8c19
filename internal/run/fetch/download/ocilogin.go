package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os/exec"
	"sync"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// A registryClient sends the requests of a run to one registry, and keeps its tokens.
type registryClient struct {
	auth.Client
	url *url.URL

	mu sync.Mutex
	// login is nil until the registry asks for one.
	login *auth.Credential
	// trouble says why a login that may exist was not used. A public artifact needs none, so it is no error by itself.
	trouble error
}

func newRegistryClient(n *network, registry *url.URL) *registryClient {
	c := &registryClient{url: registry}
	c.Client = auth.Client{
		Client:     guard{network: n, allowsHTTP: registry.Scheme == "http"}.client(),
		Credential: c.credential,
		Cache:      auth.NewCache(),
		// The guard tests the address of a token service as it does any other, and knows --allow-host.
		BlockedRealmPrefixes: []netip.Prefix{},
	}
	return c
}

func (c *registryClient) credential(ctx context.Context, _ string) (auth.Credential, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.login == nil {
		login, trouble := findRegistryLogin(ctx, c.url)
		c.login = &login
		c.trouble = trouble
	}
	return *c.login, nil
}

// findRegistryLogin asks Helm's configuration and then Docker's. The errors of both may quote a password.
func findRegistryLogin(ctx context.Context, registry *url.URL) (login auth.Credential, trouble error) {
	if registry.Scheme == "http" && !isLoopback(registry.Hostname()) {
		return login, errors.New("no credentials are sent over http")
	}
	helmConfig := helmConfigFile("HELM_REGISTRY_CONFIG", "registry/config.json")
	for _, config := range []struct {
		name string
		open func(credentials.StoreOptions) (*credentials.DynamicStore, error)
	}{
		{helmConfig, func(o credentials.StoreOptions) (*credentials.DynamicStore, error) {
			return credentials.NewStore(helmConfig, o)
		}},
		{"Docker's config.json", credentials.NewStoreFromDocker},
	} {
		store, err := config.open(credentials.StoreOptions{})
		if err != nil {
			trouble = cmp.Or(trouble, fmt.Errorf("%s cannot be read", config.name))
			continue
		}
		login, err = credentials.Credential(store)(ctx, registry.Host)
		if missing, ok := errors.AsType[*exec.Error](err); ok {
			trouble = cmp.Or(trouble, fmt.Errorf("%s names the helper %s, which is not installed", config.name, missing.Name))
		} else if err != nil {
			trouble = cmp.Or(trouble, fmt.Errorf("the entry or the credential helper in %s does not work", config.name))
		} else if login != auth.EmptyCredential {
			return login, nil
		}
	}
	return auth.EmptyCredential, trouble
}

// explain adds the cure to a refusal.
func (c *registryClient) explain(err error) error {
	if !isDenied(err) {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.trouble != nil {
		err = fmt.Errorf("%w, and %w", err, c.trouble)
	}
	// Registries answer for a repository that does not exist as for a private one.
	return fmt.Errorf("%w; check the name, or log in with: helm registry login %s (or docker login)", err, c.url.Host)
}

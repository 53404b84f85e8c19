package download

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

// A helmLogin is an entry of Helm's repositories.yaml. https://github.com/helm/helm/blob/v4.3.2/pkg/repo/v1/chartrepo.go
type helmLogin struct {
	URL                string `json:"url"`
	Username           string `json:"username"`
	Password           string `json:"password"`
	CAFile             string `json:"caFile"`
	CertFile           string `json:"certFile"`
	KeyFile            string `json:"keyFile"`
	PassCredentialsAll bool   `json:"pass_credentials_all"`
}

// helmConfigFile returns the file that a variable names, else the one of that name in Helm's directory. For a user with no
// home it is "". Helm would look below the working directory then, where a pull request could name a program to run.
func helmConfigFile(variable, name string) string {
	usual := helmpath.ConfigPath(name)
	if !filepath.IsAbs(usual) {
		usual = ""
	}
	return cmp.Or(os.Getenv(variable), usual)
}

// readHelmLogins returns the entries by their keys. Of two names for one repository, the first that sets anything counts.
func readHelmLogins() (map[string]helmLogin, error) {
	path := helmConfigFile("HELM_REPOSITORY_CONFIG", "repositories.yaml")
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the list of Helm's repositories cannot be read: %w", err)
	}
	var file struct {
		Repositories []helmLogin `json:"repositories"`
	}
	if yaml.Unmarshal(text, &file) != nil {
		// The parser's words may quote a password.
		return nil, fmt.Errorf("%s is not a valid list of Helm's repositories", path)
	}
	logins := map[string]helmLogin{}
	for _, login := range file.Repositories {
		key := remote.Key(remote.Chart, login.URL)
		login.URL = ""
		logins[key] = cmp.Or(logins[key], login)
	}
	return logins, nil
}

// A helmRepository says how to ask a Helm repository, and the other hosts that its index names.
type helmRepository struct {
	// url ends in a slash.
	url    *url.URL
	login  helmLogin
	client *http.Client
}

func (c *Client) helmRepository(text string) (*helmRepository, error) {
	address, err := parseURL(text)
	if err != nil {
		return nil, err
	}
	address.Host = strings.ToLower(address.Host)
	address.Fragment = ""
	address = address.JoinPath("/")
	return c.helmRepositories.Get(address.String(), func() (*helmRepository, error) {
		logins, err := c.helmLogins()
		if err != nil {
			return nil, err
		}
		r := &helmRepository{url: address, login: logins[remote.Key(remote.Chart, text)]}
		routeTo, err := r.routes(c.network)
		if err != nil {
			return nil, fmt.Errorf("in its entry of Helm's repositories.yaml, %w", err)
		}
		r.client = guard{network: c.network, allowsHTTP: address.Scheme == "http", routeTo: routeTo}.client()
		return r, nil
	})
}

// routes returns nil if the repository has no TLS settings of its own.
func (r *helmRepository) routes(n *network) (routeTo func(*url.URL) *route, err error) {
	if r.login.CAFile == "" && r.login.CertFile == "" {
		return nil, nil
	}
	config := &tls.Config{RootCAs: n.roots}
	if r.login.CAFile != "" {
		if config.RootCAs, err = n.rootsWith(r.login.CAFile); err != nil {
			return nil, fmt.Errorf("caFile: %w", err)
		}
	}
	anonymous := n.newRoute(config)
	if r.login.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(r.login.CertFile, r.login.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("certFile and keyFile: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	identified := n.newRoute(config)
	return func(target *url.URL) *route {
		if r.logsInTo(target) {
			return identified
		}
		return anonymous
	}, nil
}

func (r *helmRepository) logsInTo(target *url.URL) bool {
	return r.login.PassCredentialsAll || origin(target) == origin(r.url)
}

// resource returns what asks for a URL, with the credentials that may go there.
func (r *helmRepository) resource(target *url.URL) resource {
	request := http.Request{Header: http.Header{}}
	switch {
	case r.login.Username+r.login.Password != "" && r.logsInTo(target):
		request.SetBasicAuth(r.login.Username, r.login.Password)
	case r.url.User != nil && origin(target) == origin(r.url):
		password, _ := r.url.User.Password()
		request.SetBasicAuth(r.url.User.Username(), password)
	}
	return resource{sender: r.client, url: target, header: request.Header}
}

// explain adds the cure to a refusal.
func (r *helmRepository) explain(err error) error {
	status, _ := errors.AsType[*statusError](err)
	if !isDenied(err) {
		return err
	}
	command := "helm repo add NAME " + remote.Printable(r.url.String()) + " --username USER"
	if !strings.EqualFold(status.host, r.url.Host) {
		return fmt.Errorf("%w; if that host may have the repository's password, log in with: %s --pass-credentials", err, command)
	}
	return fmt.Errorf("%w; log in with: %s", err, command)
}

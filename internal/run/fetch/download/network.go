package download

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/net/http/httpproxy"
)

// network makes the connections of a run.
type network struct {
	hosts Hosts
	proxy func(*url.URL) (*url.URL, error)
	// roots is nil for the system's.
	roots *x509.CertPool
	// usual is the route of whatever has no TLS settings of its own.
	usual *route

	mu     sync.Mutex
	routes []*route
}

func newNetwork(hosts Hosts) (*network, error) {
	n := &network{hosts: hosts, proxy: httpproxy.FromEnvironment().ProxyFunc()}
	// Go reads this variable by itself on Linux, but not on macOS or Windows.
	if file := os.Getenv("SSL_CERT_FILE"); file != "" {
		roots, err := n.rootsWith(file)
		if err != nil {
			return nil, fmt.Errorf("SSL_CERT_FILE: %w", err)
		}
		n.roots = roots
	}
	n.usual = n.newRoute(&tls.Config{RootCAs: n.roots})
	return n, nil
}

// rootsWith returns the authorities that the run trusts, and those of a file.
func (n *network) rootsWith(file string) (*x509.CertPool, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	roots := n.roots
	if roots == nil {
		system, _ := x509.SystemCertPool() // Without them, the file's are all there are.
		roots = cmp.Or(system, x509.NewCertPool())
	}
	roots = roots.Clone()
	if !roots.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", file)
	}
	return roots, nil
}

// A route holds the connections that share TLS settings.
type route struct {
	// direct tests each address that it dials. proxied dials only the proxy, which the user chose and may well be local.
	direct, proxied *http.Transport
}

func (n *network) newRoute(config *tls.Config) *route {
	newTransport := func() *http.Transport {
		const maxHeaderSize = 1 << 20
		return &http.Transport{
			TLSClientConfig:        config.Clone(),
			ForceAttemptHTTP2:      true,
			MaxIdleConnsPerHost:    maxDownloadsPerHost,
			MaxResponseHeaderBytes: maxHeaderSize,
			// Some servers label an archive as gzip-encoded. Decoding that would change its digest.
			DisableCompression: true,
		}
	}
	r := &route{direct: newTransport(), proxied: newTransport()}
	r.direct.DialContext = n.dial
	r.proxied.Proxy = func(request *http.Request) (*url.URL, error) { return n.proxy(request.URL) }
	r.proxied.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, request *http.Request, response *http.Response) error {
		if response.StatusCode == http.StatusOK {
			return nil
		}
		return worded(proxyError(request.Host, response.StatusCode))
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.routes = append(n.routes, r)
	return r
}

// dial tests each address after DNS and just before the connection, so a name cannot resolve to another in between.
func (n *network) dial(ctx context.Context, protocol, hostPort string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Control: func(_, dialled string, _ syscall.RawConn) error {
		address, _ := netip.ParseAddrPort(dialled) // One that does not parse is refused as local.
		return worded(n.hosts.CheckAddress(host, port, address.Addr()))
	}}
	return dialer.DialContext(ctx, protocol, hostPort)
}

func (n *network) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, r := range n.routes {
		r.direct.CloseIdleConnections()
		r.proxied.CloseIdleConnections()
	}
}

// A guard applies the rules to every HTTP request: the first, each redirect, and those for tokens.
type guard struct {
	network *network
	// allowsHTTP says that the manifest asks for a server without TLS.
	allowsHTTP bool
	// routeTo is nil if every host takes the usual route.
	routeTo func(*url.URL) *route
}

func (g guard) client() *http.Client { return &http.Client{Transport: g, CheckRedirect: checkRedirect} }

// RoundTrip returns only errors that are fit to print.
func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	transport, err := g.transportFor(request)
	if err != nil {
		return nil, worded(err)
	}
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "audit")
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, connectionError(request.URL.Host, err)
	}
	// This is decided here so that it also holds for the requests that oras makes for tokens.
	if isPassing(response.StatusCode) {
		_ = response.Body.Close() // It was only read.
		return nil, worded(&transientError{&statusError{request.URL.Host, response.StatusCode}, retryAfter(response.Header)})
	}
	return response, nil
}

// transportFor says how a request is sent, or why it is not.
func (g guard) transportFor(request *http.Request) (*http.Transport, error) {
	target := request.URL
	// A body is that of a request for a token, and holds a password or another token.
	hasCredentials := strings.HasPrefix(request.Header.Get("Authorization"), "Basic ") || request.Method != http.MethodGet
	if err := g.network.hosts.CheckName(target.Hostname(), portOf(target)); err != nil {
		return nil, err
	}
	switch {
	case target.Scheme == "https":
	case target.Scheme != "http":
		return nil, errors.New("it leads to a URL that is neither https nor http")
	case !g.allowsHTTP:
		return nil, fmt.Errorf("it leads from https to http, at %s", target.Host)
	case hasCredentials && !isLoopback(target.Hostname()):
		return nil, fmt.Errorf("credentials would go to %s over http; use https", target.Host)
	}
	route := g.network.usual
	if g.routeTo != nil {
		route = g.routeTo(target)
	}
	proxy, err := g.network.proxy(target)
	switch {
	case err != nil:
		return nil, errors.New("the proxy that the environment names cannot be used")
	case proxy == nil:
		return route.direct, nil
	}
	return route.proxied, g.network.hosts.Check(request.Context(), target.Hostname(), portOf(target))
}

const maxRedirects = 10

func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return worded(fmt.Errorf("it is redirected more than %d times", maxRedirects))
	}
	if via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme == "http" {
		return worded(fmt.Errorf("it is redirected from https to http, at %s", next.URL.Host))
	}
	// Go would tell the next host the query of this URL, and would keep credentials for a subdomain or another port.
	next.Header.Del("Referer")
	for _, earlier := range via {
		if origin(earlier.URL) != origin(next.URL) {
			next.Header.Del("Authorization")
		}
	}
	return nil
}

func portOf(u *url.URL) string {
	if u.Scheme == "http" {
		return cmp.Or(u.Port(), "80")
	}
	return cmp.Or(u.Port(), "443")
}

// origin is equal for the URLs of one server.
func origin(u *url.URL) string {
	return u.Scheme + "://" + net.JoinHostPort(canonicalHost(u.Hostname()), portOf(u))
}

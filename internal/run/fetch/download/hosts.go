package download

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// Hosts is the rule on what may be contacted. The zero Hosts allows every name, and every address that is not local.
type Hosts struct {
	patterns []hostPattern
	// lookup stands in for DNS in tests.
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// A hostPattern with no port matches every port.
type hostPattern struct{ host, port string }

// ParseHosts reads the values of --allow-host, each of which may be several patterns with commas between them.
func ParseHosts(values []string) (Hosts, error) {
	var patterns []string
	for _, value := range values {
		patterns = append(patterns, strings.Split(value, ",")...)
	}
	var hosts Hosts
	for _, text := range patterns {
		host, port, err := net.SplitHostPort(strings.TrimSpace(text))
		if err != nil {
			host = strings.TrimSpace(text)
		}
		host = canonicalHost(host)
		_, portErr := strconv.ParseUint(port, 10, 16)
		if !isHost(strings.NewReplacer("*", "x", "?", "x").Replace(host)) || err == nil && portErr != nil {
			// The text is not quoted, since what is wrong with it may be that it is a URL with a password.
			return Hosts{}, fmt.Errorf("--allow-host and AUDIT_ALLOW_HOSTS take hosts such as %s, with no scheme or path", "example.com, *.example.com or example.com:8443")
		}
		hosts.patterns = append(hosts.patterns, hostPattern{host, port})
	}
	return hosts, nil
}

// canonicalHost drops what does not change which host is meant: brackets, case and a final dot.
func canonicalHost(host string) string {
	host = strings.TrimSuffix(strings.TrimPrefix(host, "["), "]")
	if address, err := netip.ParseAddr(host); err == nil {
		return address.String()
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// isHost reports whether a canonical host is an address, or a name that every resolver reads alike.
func isHost(host string) bool {
	const maxLength = 253
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Zone() == ""
	}
	return host != "" && len(host) <= maxLength && host[0] != '-' && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}

// IsRestricted reports whether only the hosts of --allow-host may be contacted.
func (h Hosts) IsRestricted() bool { return len(h.patterns) > 0 }

// CheckName says why a host may not be contacted, whatever it resolves to. The port is the one that is dialled.
func (h Hosts) CheckName(host, port string) error {
	const maxQuoted = 60
	host = canonicalHost(host)
	if !isHost(host) || isDisguisedAddress(host) {
		return fmt.Errorf("%q is not the name or the address of a host", shorten.To(host, maxQuoted))
	}
	matches := func(pattern hostPattern) bool {
		matched, _ := path.Match(pattern.host, host) // ParseHosts lets no bracket or backslash through.
		return matched && (pattern.port == "" || pattern.port == port)
	}
	if h.IsRestricted() && !slices.ContainsFunc(h.patterns, matches) {
		return fmt.Errorf("no --allow-host matches %s", net.JoinHostPort(host, port))
	}
	return nil
}

// isDisguisedAddress reports whether a host is a form such as 127.1 or 0x7f000001, which git and proxies take for an
// address and Go does not. https://url.spec.whatwg.org/#ends-in-a-number-checker
func isDisguisedAddress(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return false
	}
	last := host[strings.LastIndex(host, ".")+1:]
	if digits, isHex := strings.CutPrefix(last, "0x"); isHex {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return strings.Trim(last, "0123456789") == ""
}

// CheckAddress says why a host may not be contacted at an address that it resolves to. It is a pure function.
func (h Hosts) CheckAddress(host, port string, address netip.Addr) error {
	if err := h.CheckName(host, port); err != nil {
		return err
	}
	host = canonicalHost(host)
	isNamed := slices.Contains(h.patterns, hostPattern{host, ""}) || slices.Contains(h.patterns, hostPattern{host, port})
	if isNamed || !isLocal(address) {
		return nil
	}
	subject := host + " is"
	if host != address.String() {
		subject = fmt.Sprintf("%s resolves to %s,", host, address)
	}
	return fmt.Errorf("%s a loopback, link-local or other local address; to contact it, pass --allow-host %s", subject, host)
}

// isLocal reports whether an address is loopback, link-local, unspecified, or that of a cloud's metadata service.
func isLocal(address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	// NAT64 carries an IPv4 address in the last four bytes. https://www.rfc-editor.org/rfc/rfc6052#section-2.1
	if netip.MustParsePrefix("64:ff9b::/96").Contains(address) {
		address, _ = netip.AddrFromSlice(address.AsSlice()[12:])
	}
	holds := func(prefix netip.Prefix) bool { return prefix.Contains(address) }
	return !address.IsValid() || slices.ContainsFunc(auth.DefaultBlockedRealmPrefixes(), holds)
}

// Check says why a host may not be contacted by something that dials for itself, as git or a proxy does. A name that does
// not resolve here passes, since it may be one that only the proxy or SSH's configuration knows.
func (h Hosts) Check(ctx context.Context, host, port string) error {
	if err := h.CheckName(host, port); err != nil {
		return err
	}
	for _, address := range h.resolve(ctx, host) {
		if err := h.CheckAddress(host, port, address.Unmap()); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (h Hosts) resolve(ctx context.Context, host string) []netip.Addr {
	name := canonicalHost(host)
	if address, err := netip.ParseAddr(name); err == nil {
		return []netip.Addr{address}
	}
	// curl gives these names to no resolver. https://www.rfc-editor.org/rfc/rfc6761#section-6.3
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}
	}
	lookup := h.lookup
	if lookup == nil {
		lookup = net.DefaultResolver.LookupNetIP
	}
	addresses, _ := lookup(ctx, "ip", host) // See Check.
	return addresses
}

// isLoopback reports whether a host is this machine by its very name, so that credentials may go to it without TLS.
func isLoopback(host string) bool {
	address, err := netip.ParseAddr(canonicalHost(host))
	return canonicalHost(host) == "localhost" || err == nil && address.IsLoopback()
}

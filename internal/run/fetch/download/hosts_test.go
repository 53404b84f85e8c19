package download

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

// These tests call pure functions, and dial nothing.

func mustParseHosts(t *testing.T, patterns string) Hosts {
	t.Helper()
	hosts, err := ParseHosts(strings.Fields(patterns))
	if err != nil {
		t.Fatal(err)
	}
	return hosts
}

func TestTheRuleOnAddresses(t *testing.T) {
	local := `127.0.0.1 127.8.9.1 ::1 ::ffff:127.0.0.1 0.0.0.0 0.1.2.3 :: 169.254.0.1 169.254.255.254 ::ffff:169.254.0.1
		fe80::1 fe80::1%eth0 ff02::1 64:ff9b::7f00:1 64:ff9b::a9fe:1`
	others := `10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 fd12::1 192.0.2.1 2001:db8::1 64:ff9b::c000:201 ::ffff:10.0.0.1`
	for patterns, allowsLocal := range map[string]bool{
		"": false, "*": false, "*.example.com": false, "charts.example.co?": false, "*.example.com charts.example.com:8443": false,
		"charts.example.com": true, "Charts.Example.com.": true, "charts.example.com:443": true,
	} {
		hosts := mustParseHosts(t, patterns)
		for addresses, want := range map[string]bool{local: allowsLocal, others: true} {
			for address := range strings.FieldsSeq(addresses) {
				err := hosts.CheckAddress("charts.example.com", "443", netip.MustParseAddr(address))
				equal(t, address+" with "+patterns, err == nil, want)
			}
		}
	}
}

func TestTheRuleOnNames(t *testing.T) {
	for _, test := range []struct {
		patterns, host, port string
		want                 bool
	}{
		{"", "example.com", "443", true},
		{"example.com", "EXAMPLE.com.", "8443", true},
		{"example.com", "a.example.com", "443", false},
		{"example.com,*.example.com", "a.example.com", "443", true},
		{"*.example.com", "a.b.example.com", "443", true},
		{"*.example.com", "example.com", "443", false},
		{"*.example.com", "a.example.com.example.org", "443", false},
		{"*.example.com", "aexample.com", "443", false},
		{"example.com:8443", "example.com", "8443", true},
		{"example.com:8443", "example.com", "443", false},
		{"[2001:db8::1]:443", "2001:DB8:0::1", "443", true},
		{"2001:db8::1", "[2001:db8::1]", "22", true},
		{"", "", "443", false},
		{"", "-a.example.com", "22", false},
		{"", "ex\u00e4mple.com", "443", false},
		{"*", "127.1", "443", false},
		{"*", "2130706433", "443", false},
		{"*", "0x7f000001", "443", false},
		{"*", "0177.0.0.1", "443", false},
	} {
		err := mustParseHosts(t, test.patterns).CheckName(test.host, test.port)
		equal(t, test.host+":"+test.port+" with "+test.patterns, err == nil, test.want)
	}
}

func TestBadPatterns(t *testing.T) {
	for _, pattern := range []string{"", ",", "https://example.com", "example.com/charts", "example.com:https", "me:" + password + "@example.com", "[a-z].example.com"} {
		if _, err := ParseHosts([]string{pattern}); err == nil || strings.Contains(err.Error(), password) {
			t.Errorf("%q: got %v", pattern, err)
		}
	}
}

func resolvingTo(addresses ...string) Hosts {
	return Hosts{lookup: func(context.Context, string, string) (all []netip.Addr, _ error) {
		for _, address := range addresses {
			all = append(all, netip.MustParseAddr(address))
		}
		return all, nil
	}}
}

func TestEveryAddressOfANameCounts(t *testing.T) {
	equal(t, "a private address", resolvingTo("10.0.0.1").Check(t.Context(), "example.com", "22"), nil)
	equal(t, "no address", resolvingTo().Check(t.Context(), "example.com", "22"), nil)
	equal(t, "a local address passes", resolvingTo("10.0.0.1", "::1").Check(t.Context(), "example.com", "22") == nil, false)
	equal(t, "a name under localhost passes", resolvingTo().Check(t.Context(), "a.localhost", "22") == nil, false)
}

func TestTheChoiceOfATransport(t *testing.T) {
	proxy := &url.URL{Scheme: "http", Host: "proxy.example.com"}
	for _, test := range []struct {
		url, address string
		proxy        *url.URL
		hasPassword  bool
		want         string
	}{
		{"https://example.com", "192.0.2.1", nil, true, "direct"},
		{"http://example.com", "192.0.2.1", nil, false, "direct"},
		{"http://localhost", "127.0.0.1", nil, true, "direct"},
		{"http://example.com", "192.0.2.1", nil, true, "credentials would go to example.com over http"},
		{"ftp://example.com", "192.0.2.1", nil, false, "neither https nor http"},
		{"https://example.com", "192.0.2.1", proxy, false, "proxied"},
		{"https://example.com", "127.0.0.1", proxy, false, "resolves to 127.0.0.1"},
	} {
		n := &network{hosts: resolvingTo(test.address), proxy: func(*url.URL) (*url.URL, error) { return test.proxy, nil }}
		n.usual = n.newRoute(nil)
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, test.url, nil)
		if test.hasPassword {
			request.SetBasicAuth("me", password)
		}
		transport, err := guard{network: n, allowsHTTP: true}.transportFor(request)
		got := map[*http.Transport]string{n.usual.direct: "direct", n.usual.proxied: "proxied"}[transport]
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func FuzzHosts(f *testing.F) {
	f.Add("*.example.com", "a.example.com")
	f.Add("[::1]:443", "::1")
	f.Add("127.0.0.?", "127.0.0.1")
	f.Add("Example.com.", "example.COM")
	f.Fuzz(func(t *testing.T, pattern, host string) {
		hosts, err := ParseHosts([]string{pattern})
		if err != nil {
			return
		}
		isAllowed := hosts.CheckName(host, "443") == nil
		allowsLocal := hosts.CheckAddress(host, "443", netip.IPv6Loopback()) == nil
		hasWildcard := strings.ContainsAny(pattern, "*?")
		equal(t, "a local address is allowed", allowsLocal, isAllowed && !hasWildcard)
		if isAllowed && strings.ContainsAny(host, "/@\\ %#?*") {
			t.Errorf("%q passes for a host", host)
		}
	})
}

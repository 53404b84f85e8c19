package remote

import (
	"strings"
	"testing"
)

func TestKey(t *testing.T) {
	for _, test := range []struct {
		kind Kind
		want string
		urls []string
	}{
		{Git, "git.example.com/team/fleet", []string{
			"ssh://git@Git.example.com:2222/Team/fleet.git", "https://git.example.com/team/fleet/", "git@git.example.com:team/fleet.git",
			"git::https://git.example.com:443/team/fleet.git/?ref=v1#x", "http://user:hunter2@git.example.com:80/team/fleet",
			"git.example.com/team/fleet", " HTTPS://git.example.com/team/fleet ", "ssh://git@git.example.com:team/fleet",
			"https://user:hun/ter2@git.example.com/team/fleet", "https://user:hun@ter2@git.example.com/team/fleet",
		}},
		{Git, "git.example.com:8443/team/fleet", []string{"https://git.example.com:8443/team/fleet"}},
		{Git, "git.example.com/42/fleet", []string{"git@git.example.com:42/fleet"}},
		{Git, "[::1]:8080/team/fleet", []string{"http://[::1]:8080/team/fleet.git"}},
		{Chart, "charts.example.com/Stable.git", []string{"https://Charts.example.com/Stable.git//", "https://charts.example.com/Stable.git?token=hunter2"}},
		{OCI, "docker.io/team/web", []string{"oci://index.docker.io/team/web", "oci://registry-1.docker.io/team/web", "oci://docker.io/team/web"}},
		{File, "files.example.com/A.yaml", []string{"https://files.example.com/A.yaml#top"}},
	} {
		for _, url := range test.urls {
			if got := Key(test.kind, url); got != test.want {
				t.Errorf("Key(%s, %q) = %q, want %q", test.kind, url, got, test.want)
			}
		}
	}
}

func TestAFilesQueryCountsAndIsNotShown(t *testing.T) {
	a, b := Key(File, "https://example.com/raw?token=hunter2"), Key(File, "https://example.com/raw?token=hunter3")
	if a == b || strings.Contains(a, "hunter") || !strings.HasPrefix(a, "example.com/raw?") {
		t.Errorf("the keys are %q and %q", a, b)
	}
}

func TestSameURL(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want bool
	}{
		{"git@example.com:Team/a.git", "https://example.com/team/a", true},
		{"oci://index.docker.io/a", "oci://docker.io/a", true},
		{"https://example.com/a", "https://example.com/a/b", false},
		{"https://example.com/raw?a", "https://example.com/raw?b", false},
	} {
		if got := SameURL(test.a, test.b); got != test.want {
			t.Errorf("SameURL(%q, %q) = %v", test.a, test.b, got)
		}
	}
}

func TestChartRequest(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for _, test := range []struct{ repository, version, want string }{
		{"https://example.com/", "", "chart example.com web *"},
		{"https://example.com", "1.2.3+x", "chart example.com web 1.2.3+x"},
		{"oci://example.com/charts/", "1.2.3+x", "oci example.com/charts/web tag:1.2.3_x"},
		{"oci://example.com/charts", "v1.2.3", "oci example.com/charts/web tag:v1.2.3"},
		{"oci://example.com/charts", "1.2", "oci example.com/charts/web range:1.2"},
		{"OCI://example.com/charts", " ", "oci example.com/charts/web range:*"},
		{"oci://example.com/charts", "1.2.3@" + digest, "oci example.com/charts/web digest:" + digest},
	} {
		if got := ChartRequest(test.repository, "web", test.version).ID().String(); got != test.want {
			t.Errorf("%s at %q is %q, want %q", test.repository, test.version, got, test.want)
		}
	}
}

// FuzzAddress puts any text around a password and a token. Nothing that is printed or locked may hold either.
func FuzzAddress(f *testing.F) {
	f.Add("https", "user", "example.com:8443", "team/repo.git//dir", "ref=v1")
	f.Add("git::ssh", "git", "[::1]:22", "a/_git/b/c", "")
	f.Add("oci", "", "Example.com", "a@b/c.yaml", "x=%zz#y")
	f.Fuzz(func(t *testing.T, scheme, user, host, path, query string) {
		const secret = "hunter2"
		isLetters := strings.Trim(strings.TrimPrefix(scheme, "git::"), "abcdefghijklmnopqrstuvwxyz") == ""
		if !isLetters || strings.ContainsAny(user, "/?#") || strings.Contains(strings.ToLower(scheme+user+host+path+query), secret) {
			t.Skip()
		}
		url := scheme + "://" + user + ":" + secret + "@" + host + "/" + path + "?" + query + "&token=" + secret
		said := []string{Printable(url), Key(Git, url), Key(OCI, url), Key(Chart, url), Key(File, url)}
		reference, err := ParseReference(url)
		if err != nil {
			said = append(said, err.Error())
		}
		for _, request := range reference.Requests {
			said = append(said, request.String(), request.ID().String())
		}
		if all := strings.Join(append(said, reference.Within), " "); strings.Contains(all, secret) {
			t.Errorf("%q is shown as %q", url, all)
		}
	})
}

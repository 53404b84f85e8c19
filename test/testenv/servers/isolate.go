package servers

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

// Isolate keeps a test, and the programs that it starts, from the user's cache, credentials and proxies, and has it trust
// the servers of this package. The test must still pass --allow-host 127.0.0.1, and cannot be parallel.
//
// Call it after testenv.Binary, since Go's build cache is found through HOME.
func Isolate(tb testing.TB) {
	tb.Helper()
	// Go reads SSL_CERT_FILE once, so otherwise the first test would decide whom all the others trust.
	_, _ = x509.SystemCertPool()
	for name, value := range Environment(tb, tb.TempDir()) {
		tb.Setenv(name, value)
	}
}

// Environment returns the variables that Isolate sets, with all their paths in home.
func Environment(tb testing.TB, home string) map[string]string {
	tb.Helper()
	variables := map[string]string{
		"HOME":                   home,
		"USERPROFILE":            home,
		"XDG_CACHE_HOME":         filepath.Join(home, ".cache"),
		"XDG_CONFIG_HOME":        filepath.Join(home, ".config"),
		"AUDIT_CACHE":            filepath.Join(home, "cache"),
		"DOCKER_CONFIG":          home,
		"HELM_CACHE_HOME":        filepath.Join(home, "helm"),
		"HELM_CONFIG_HOME":       filepath.Join(home, "helm"),
		"HELM_DATA_HOME":         filepath.Join(home, "helm"),
		"HELM_REGISTRY_CONFIG":   filepath.Join(home, "helm-registry.json"),
		"HELM_REPOSITORY_CONFIG": filepath.Join(home, "helm-repositories.yaml"),
		"GIT_CONFIG_GLOBAL":      filepath.Join(home, "gitconfig"),
		"GIT_CONFIG_NOSYSTEM":    "1",
		"SSL_CERT_FILE":          filepath.Join(home, "authority.pem"),
		"GIT_SSL_CAINFO":         filepath.Join(home, "authority.pem"),
	}
	for _, name := range []string{
		"AUDIT_ALLOW_HOSTS", "SSH_AUTH_SOCK", "GIT_ASKPASS", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS",
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
	} {
		variables[name] = ""
	}
	// Every server of httptest has the same certificate, and only a running one shows it.
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(variables["SSL_CERT_FILE"], certificate, 0o600); err != nil {
		tb.Fatal(err)
	}
	return variables
}

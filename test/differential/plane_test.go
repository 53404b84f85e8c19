package differential

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/manifest-audit/audit/test/scenario"
	"github.com/manifest-audit/audit/test/testenv"
)

// controllers are those that create or count what a quota is charged for. None of them taints the fake Nodes.
const controllers = "deployment,replicaset,replicationcontroller,statefulset,daemonset,job,horizontalpodautoscaling," +
	"resourcequota,serviceaccount,root-ca-cert-publisher,endpoint,endpointslice,ephemeral-volume,resource-claim-controller"

const kubeconfig = `{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: c}}],
clusters: [{name: c, cluster: {server: %q, certificate-authority: certs/apiserver.crt}}], users: [{name: c, user: {token: %q}}]}`

// needPlane skips a whole test, before any of its work, where no control plane can be started.
func needPlane(t *testing.T) {
	t.Helper()
	testenv.Long(t)
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager"} {
		testenv.Tool(t, name)
	}
}

// startPlane runs etcd, kube-apiserver and kube-controller-manager on loopback until the test ends.
func startPlane(t *testing.T) *client {
	ctx := t.Context()
	// go test runs no cleanup when it times out, so the servers are stopped just before.
	if deadline, ok := t.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-5*time.Second))
		t.Cleanup(cancel)
	}
	dir, address := t.TempDir(), freeAddresses(t, 3)
	etcd, peer := "http://"+address[0], "http://"+address[1]
	c := &client{ctx: ctx, dir: dir, server: "https://" + address[2], token: rand.Text()}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	for name, text := range map[string][]byte{
		"sa.key":     pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}),
		"tokens.csv": []byte(c.token + ",admin,1,system:masters\n"),
		"kubeconfig": fmt.Appendf(nil, kubeconfig, c.server, c.token),
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}

	serve(ctx, t, dir, "etcd", "--name=t", "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=t="+peer)
	serve(ctx, t, dir, "kube-apiserver", "--etcd-servers="+etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
		"--secure-port="+strings.TrimPrefix(address[2], "127.0.0.1:"), "--endpoint-reconciler-type=none", "--cert-dir=certs",
		"--token-auth-file=tokens.csv", "--authorization-mode=AlwaysAllow", "--service-account-key-file=sa.key",
		"--service-account-signing-key-file=sa.key", "--service-account-issuer="+c.server, "--service-cluster-ip-range=10.96.0.0/16",
		fmt.Sprintf("--service-node-port-range=%d-32767", scenario.FirstNodePort),
		"--allow-privileged",
		"--disable-admission-plugins=TaintNodesByCondition", "--enable-priority-and-fairness=false")
	must(t, c.await("the API server", func() bool {
		roots := x509.NewCertPool()
		certificate, _ := os.ReadFile(filepath.Join(dir, "certs", "apiserver.crt"))
		c.http = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
		return roots.AppendCertsFromPEM(certificate) && c.exists("/readyz")
	}))
	serve(ctx, t, dir, "kube-controller-manager", "--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false",
		"--root-ca-file=certs/apiserver.crt", "--kube-api-qps=500", "--kube-api-burst=1000", "--controllers="+controllers,
		"--horizontal-pod-autoscaler-sync-period=1s", "--resource-quota-sync-period=24h")
	must(t, c.await("the controllers", func() bool { return c.exists("/api/v1/namespaces/default/serviceaccounts/default") }))
	return c
}

// serve starts a program. Its data is of no use afterwards, so it is killed and not asked to stop.
func serve(ctx context.Context, t *testing.T, dir, name string, args ...string) {
	log, err := os.Create(filepath.Join(dir, name+".log"))
	must(t, err)
	cmd := exec.CommandContext(ctx, testenv.Tool(t, name), args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	// Memory is cheaper here than the time to collect it.
	cmd.Env = append(os.Environ(), "GOGC=400")
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = log.Close()
		if text, _ := os.ReadFile(log.Name()); t.Failed() && cmd.ProcessState.Exited() {
			t.Logf("%s stopped by itself:\n%s", name, text[max(len(text)-2000, 0):])
		}
	})
}

func freeAddresses(t *testing.T, n int) []string {
	var addresses []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer func() { must(t, listener.Close()) }()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Package helm renders charts with the helm on PATH, and points rendered objects at the templates they came from.
package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// ChartFile marks a directory as a chart.
const ChartFile = "Chart.yaml"

// Limits on one run of helm. A template can loop for as long as it likes.
const (
	maxOutputBytes = 64 << 20
	maxErrorBytes  = 1 << 20
	maxRenderTime  = time.Minute
)

// ErrNoHelm says that there is no helm to render a chart with.
var ErrNoHelm = errors.New("rendering a chart needs helm, and there is none on PATH")

// Chart is a chart and what it is to be rendered with.
type Chart struct {
	// Tree holds the chart, and Path is its directory or archive.
	Tree   *source.Tree
	Path   string
	Values []string
	// Namespace is the release's, and that of every object which has none. The default is "default".
	Namespace string
	// Release is the release's name. The default is the chart's.
	Release string
	// KubeVersion is the cluster's version. The default is helm's own.
	KubeVersion string

	digest string
}

// Render runs `helm template`. Name gives the report path of a path. A chart that does not render gives an
// input/build-failed problem; an error means that helm or a named path is missing, or that ctx ended.
func (c Chart) Render(ctx context.Context, name func(path string) string) (manifest.Input, error) {
	helm, err := exec.LookPath("helm")
	if err != nil {
		return manifest.Input{}, fmt.Errorf("render %s: %w", name(c.Path), ErrNoHelm)
	}
	args, err := c.arguments()
	if err != nil {
		return manifest.Input{}, err
	}
	if c.digest, err = c.check(); err != nil {
		return c.unreadable(err, name), nil
	}
	limited, cancel := context.WithTimeoutCause(ctx, maxRenderTime, fmt.Errorf("helm takes more than %v", maxRenderTime))
	defer cancel()
	limited, stop := context.WithCancelCause(limited)
	defer stop(nil)
	stdout, stderr := &cappedBuffer{limit: maxOutputBytes, stop: stop}, &cappedBuffer{limit: maxErrorBytes, stop: stop}
	cmd := exec.CommandContext(limited, helm, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, time.Second
	// With HELM_DEBUG, errors quote the rendered text, Secrets and all.
	cmd.Env = append(os.Environ(), "HELM_DEBUG=false")
	err = cmd.Run()
	switch _, exited := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil:
		return manifest.Input{}, ctx.Err()
	case limited.Err() != nil:
		return c.failed(context.Cause(limited).Error(), name), nil
	case exited:
		return c.failed(cmp.Or(stderr.text.String(), "helm ended with "+err.Error()), name), nil
	case err != nil:
		return manifest.Input{}, fmt.Errorf("run helm: %w", err)
	}
	return c.read(stdout.text.Bytes(), name), nil
}

// check reads all that helm is about to, and returns its digest.
func (c Chart) check() (string, error) {
	var files []file
	var err error
	whole := c.Values
	if c.Tree.IsDir(c.Path) {
		files, err = readFiles(c.Tree, c.Path)
	} else {
		whole = append([]string{c.Path}, whole...)
	}
	var texts []string
	for _, f := range files {
		texts = append(texts, f.name, string(f.text))
	}
	for _, path := range whole {
		texts = append(texts, string(readSmall(c.Tree.From(path), path)))
	}
	return manifest.Digest(texts...), err
}

func (c Chart) arguments() ([]string, error) {
	// helm takes a path that does not exist, or that looks like a URL, for something to download.
	paths := append([]string{c.Path}, c.Values...)
	for i, path := range paths {
		_, err := os.Stat(path)
		if err == nil {
			paths[i], err = filepath.Abs(path)
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", path, cmp.Or(errors.Unwrap(err), err))
		}
	}
	args := []string{"template", "--include-crds", "--namespace=" + cmp.Or(c.Namespace, "default")}
	for _, values := range paths[1:] {
		// The flag's value is read as CSV.
		args = append(args, `--values="`+strings.ReplaceAll(values, `"`, `""`)+`"`)
	}
	// A version that helm cannot read is the snapshot's fault, and no reason to lose the chart.
	if _, err := semver.NewVersion(c.KubeVersion); err == nil {
		args = append(args, "--kube-version="+c.KubeVersion)
	}
	if hasRemoteSchema(c.Tree, c.Path) {
		args = append(args, "--skip-schema-validation")
	}
	return append(args, "--", cmp.Or(c.Release, defaultRelease(c.Tree, c.Path)), paths[0]), nil
}

// Metadata returns what the Chart.yaml in dir holds, which is absent if it cannot be read.
func Metadata(tree *source.Tree, dir string) manifest.Value {
	value, _ := document.ParseValue(ChartFile, readSmall(tree, filepath.Join(dir, ChartFile)))
	return value
}

func defaultRelease(tree *source.Tree, dir string) string {
	const maxRelease = 53
	if name := Metadata(tree, dir).Get("name").Text(); len(name) <= maxRelease && len(validation.IsDNS1123Subdomain(name)) == 0 {
		return name
	}
	return "release-name"
}

// Home returns the file that stands for the whole chart.
func (c Chart) Home() string {
	if path := filepath.Join(c.Path, ChartFile); c.Tree.IsFile(path) {
		return path
	}
	return c.Path
}

func (c Chart) read(output []byte, name func(string) string) manifest.Input {
	home := manifest.RenderedFrom(name(c.Home()))
	in := document.Read(string(home), output)
	templates := map[string]bool{}
	for i, file := range sources(c.Tree, in.Objects, c.Path) {
		o := in.Objects[i]
		if o.Origin = home; file != "" {
			o.Origin, templates[file] = manifest.RenderedFrom(name(file)), true
		}
		o.HelmTest = document.IsTestHook(o)
		// helm install gives the release's namespace to the objects that have none, and helm template does not.
		o.Namespace = cmp.Or(o.Namespace, c.Namespace)
	}
	for i := range in.Problems {
		p := &in.Problems[i]
		if p.Location, p.Related = home.Locate(manifest.Spot{}), nil; p.Object != nil {
			p.Location = p.Object.Origin.Locate(manifest.Spot{})
		}
	}
	for i := range in.Skipped {
		in.Skipped[i].Line = 0
	}
	in.Files = 1 + len(templates) + len(c.Values)
	if Metadata(c.Tree, c.Path).Get("kubeVersion").IsSet() {
		in.Objects = append(in.Objects, document.Read(string(home), readSmall(c.Tree, c.Home())).Objects...)
	}
	return in
}

// cappedBuffer stops the program that writes more than limit bytes to it.
type cappedBuffer struct {
	text  bytes.Buffer
	limit int
	stop  context.CancelCauseFunc
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > b.limit {
		err := fmt.Errorf("helm writes more than %d MiB", b.limit>>20)
		b.stop(err)
		return 0, err
	}
	return b.text.Write(p)
}

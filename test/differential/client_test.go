package differential

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/gobuffalo/flect"

	"github.com/manifest-audit/audit/test/scenario"
)

// patience is how long a condition may take. Only a broken run waits that long.
const patience = 2 * time.Minute

type client struct {
	ctx           context.Context
	http          *http.Client
	server, token string
	// dir has the kubeconfig, for further programs that join the control plane.
	dir string
	// marks counts the changes that catchUp has made.
	marks    int
	marksMux sync.Mutex
}

// refusal is the API server's answer to a request that it does not carry out.
type refusal struct {
	Code    int
	Message string
}

func (r *refusal) Error() string { return fmt.Sprint(r.Code, " ", r.Message) }

// applied is the body of a server-side apply.
type applied map[string]any

func (c *client) do(method, path string, body, result any) error {
	var text []byte
	if body != nil {
		var err error
		if text, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(c.ctx, method, c.server+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if request.Header.Set("Content-Type", "application/json"); method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	if _, isApply := body.(applied); isApply {
		request.Header.Set("Content-Type", "application/apply-patch+yaml")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	text, err = io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return err
	}
	if response.StatusCode >= http.StatusBadRequest {
		refused := &refusal{Code: response.StatusCode, Message: string(text)}
		_ = json.Unmarshal(text, refused) // An answer that is no Status stays as it is.
		return refused
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(text, result)
}

func collection(o *scenario.Object) string {
	root := "/apis/" + o.APIVersion
	if o.APIVersion == "v1" {
		root = "/api/v1"
	}
	if o.Namespace != "" {
		root += "/namespaces/" + o.Namespace
	}
	return path.Join(root, strings.ToLower(flect.Pluralize(o.Kind)))
}

func address(o *scenario.Object) string { return path.Join(collection(o), o.Name) }

func (c *client) create(o *scenario.Object) error {
	return c.do(http.MethodPost, collection(o)+"?fieldValidation=Strict", o.Fields, nil)
}

// try takes an object through defaulting, validation and admission, and does not store it.
func (c *client) try(o *scenario.Object) error {
	return c.do(http.MethodPost, collection(o)+"?fieldValidation=Strict&dryRun=All", o.Fields, nil)
}

func (c *client) patch(o *scenario.Object, spec scenario.Map) error {
	return c.do(http.MethodPatch, address(o), scenario.Map{"spec": spec}, nil)
}

func (c *client) remove(o *scenario.Object) error {
	return c.do(http.MethodDelete, address(o), nil, nil)
}

func (c *client) get(path string, result any) bool {
	return c.do(http.MethodGet, path, nil, result) == nil
}

func (c *client) exists(path string) bool { return c.get(path, nil) }

func (c *client) await(what string, holds func() bool) error {
	deadline := time.Now().Add(patience)
	for pause := 20 * time.Millisecond; !holds(); pause = min(2*pause, 400*time.Millisecond) {
		if time.Now().After(deadline) || c.ctx.Err() != nil {
			return fmt.Errorf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
	return nil
}

// marker is a policy, alone in a namespace, that limits claims to n bytes.
func marker(kind string, n int) *scenario.Object {
	spec := scenario.Map{"hard": scenario.Map{"requests.storage": n}}
	if kind == "LimitRange" {
		spec = scenario.Map{"limits": []scenario.Map{{"type": "PersistentVolumeClaim", "max": scenario.Map{"storage": n}}}}
	}
	return scenario.New("v1", kind, strings.ToLower(kind), "marker", scenario.Map{"spec": spec})
}

func (c *client) createMarkers() error {
	var errs []error
	for _, kind := range []string{"LimitRange", "ResourceQuota"} {
		m := marker(kind, 0)
		errs = append(errs, c.create(scenario.New("v1", "Namespace", "", m.Namespace, nil)), c.create(m))
	}
	return errors.Join(errs...)
}

// catchUp returns once admission knows of every LimitRange or ResourceQuota written so far. Admission reads them from
// a cache that is filled in order, so it is enough to raise the marker and wait until a claim of the new size passes.
func (c *client) catchUp(kind string) error {
	c.marksMux.Lock()
	c.marks++
	size := c.marks
	m := marker(kind, size)
	err := c.patch(m, m.Fields["spec"].(scenario.Map))
	c.marksMux.Unlock()
	if err != nil {
		return err
	}
	claim := scenario.New("v1", "PersistentVolumeClaim", m.Namespace, "probe", scenario.Map{"spec": scenario.Map{
		"accessModes": []string{"ReadWriteOnce"}, "resources": scenario.Map{"requests": scenario.Map{"storage": size}},
	}})
	return c.await("admission to see each "+kind, func() bool { return c.try(claim) == nil })
}

package resourceset

import (
	"errors"
	"fmt"
	"time"

	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/derive/traced"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel/worker"
)

// The limits of one ResourceSet.
const (
	maxObjects     = 10_000
	maxOutputBytes = 64 << 20
)

// Task is the expansion of one ResourceSet. A template can loop for as long as it likes.
func Task() worker.Task[request, response] {
	return worker.Task[request, response]{Name: "resourceset", Run: serve, MaxTime: 20 * time.Second, MaxMemory: 1 << 30}
}

// A request has each template run for each of the inputs.
type request struct {
	Templates []templateText
	Inputs    []manifest.Value
}

// A templateText is a templateField on its way to a worker.
type templateText struct {
	Value      manifest.Value
	IsResource bool
	Step       string
}

type response struct {
	Runs  []run
	Fault *fault
}

// A run is what one template gave for one input.
type run struct {
	Template, Input int
	Text            string
	// Lines holds for each line of Text the offset in the template of what began it.
	Lines []int32
	// Objects lacks those that are disabled, or that came before. Dropped counts the documents that are not applied.
	Objects []yielded
	Dropped int
}

// yielded is an object, with the number of its document and, if that is a list, of its item.
type yielded struct {
	Value          manifest.Value
	Document, Item int
}

// A fault is why a template failed, with the offset in it of the cause.
type fault struct {
	Template, Input, Offset int
	Cause                   string
}

// The indexes that stand for none.
const noInput, noItem, noOffset = -1, -1, traced.NoOffset

// An expansion collects the objects of one request.
type expansion struct {
	// steps holds the step that first gave each identity.
	steps map[manifest.Identity]string
	size  int
}

// serve runs in a worker. What it does follows the operator's builder.
// https://github.com/controlplaneio-fluxcd/flux-operator/blob/v0.58.0/internal/builder/resourceset.go
func serve(r request) response {
	// The operator builds nothing if the providers give no input.
	if len(r.Inputs) == 0 {
		return response{}
	}
	e := expansion{steps: map[manifest.Identity]string{}}
	var out response
	for i, t := range r.Templates {
		text := t.Value.Text()
		if t.IsResource {
			text = yamlOf(t.Value)
		}
		p, f := compile(text)
		if f != nil {
			return response{Fault: f.in(i, noInput)}
		}
		for k, values := range r.Inputs {
			done := run{Template: i, Input: k}
			if f := e.fill(&done, t, p, values); f != nil {
				return response{Fault: f.in(i, k)}
			}
			out.Runs = append(out.Runs, done)
		}
	}
	return out
}

func (f *fault) in(template, input int) *fault {
	f.Template = template
	f.Input = input
	return f
}

// fill runs a template, and reads what it gives.
func (e *expansion) fill(r *run, t templateText, p *program, values manifest.Value) *fault {
	var f *fault
	if r.Text, r.Lines, f = p.run(values, maxOutputBytes-e.size); f != nil {
		return f
	}
	e.size += len(r.Text)
	documents, err := documentsIn(r.Text)
	if unreadable, found := errors.AsType[*document.Error](err); found {
		return r.faultAt(unreadable.Location, "what it gives cannot be read: "+unreadable.Message)
	}
	for i, d := range documents {
		objects := []yielded{{Value: d.Value, Document: i, Item: noItem}}
		if items := d.Value.Get("items"); items.Kind() == manifest.List && !t.IsResource {
			objects = nil
			for k, item := range items.Items() {
				objects = append(objects, yielded{Value: item, Document: i, Item: k})
			}
		}
		for _, y := range objects {
			if cause := e.add(r, t, y); cause != "" {
				return r.faultAt(d.Origin.Start(), cause)
			}
		}
	}
	return nil
}

// add returns why the set fails, if it does.
func (e *expansion) add(r *run, t templateText, y yielded) (cause string) {
	o := manifest.NewObject(y.Value, nil)
	step, isRepeat := e.steps[o.Identity()]
	switch {
	case o.Kind == "":
		return "it gives a document with no kind"
	case y.Value.Get("metadata", "annotations", toolkit.OperatorGroup+"/reconcile").Str() == "disabled":
	case t.IsResource && o.APIVersion == "":
		return "it gives a document with no apiVersion"
	case !t.IsResource && (o.APIVersion == "" || o.Name == "" || o.Group() == manifest.KustomizeGroup):
		r.Dropped++
	case isRepeat && step != t.Step:
		return fmt.Sprintf("the steps %q and %q both give %s", step, t.Step, o.Label())
	case isRepeat:
	case len(e.steps) == maxObjects:
		return fmt.Sprintf("it gives more than %d objects", maxObjects)
	default:
		e.steps[o.Identity()] = t.Step
		r.Objects = append(r.Objects, y)
	}
	return ""
}

// faultAt blames the part of the template that gave a place in the run's text.
func (r *run) faultAt(at manifest.Location, cause string) *fault {
	if at.Line < 1 || at.Line > len(r.Lines) {
		return &fault{Offset: noOffset, Cause: cause}
	}
	return &fault{Offset: int(r.Lines[at.Line-1]), Cause: cause}
}

func documentsIn(text string) ([]document.Document, error) {
	return new(document.Reader).Documents(document.File{Text: text})
}

package appset

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/template"

	"github.com/valyala/fasttemplate"

	"github.com/manifest-audit/audit/internal/derive/traced"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// A renderer fills parameters into the strings of one set.
// https://github.com/argoproj/argo-cd/blob/master/applicationset/utils/utils.go
type renderer struct {
	isGo bool
	// options is the last of goTemplateOptions, which all set the same thing.
	options   string
	functions template.FuncMap
	parsed    map[templateKey]*traced.Template
	// size counts the bytes of all Applications so far.
	size int
}

type templateKey struct{ text, options string }

func newRenderer(spec manifest.Field) *renderer {
	r := &renderer{isGo: spec.Get("goTemplate").IsTrue(), options: "missingkey=default", parsed: map[templateKey]*traced.Template{}}
	for _, option := range spec.Get("goTemplateOptions").Items() {
		r.options = option.Str()
	}
	if r.isGo {
		r.functions = functions()
	}
	return r
}

// A textFault is a fault that does not know its field yet.
type textFault struct {
	traced.Failure
	// isSyntax says that it does not depend on the parameters.
	isSyntax bool
}

func (t *textFault) at(field manifest.Field, p parameters) *fault {
	var f *fault
	switch {
	case t.isSyntax:
		f = invalid(field, "a template does not parse: %s", t.Cause)
	case errors.Is(t.Err, traced.ErrTooLong):
		f = pastLimit(field, "a template gives more than %d MiB, for %s", maxOutputBytes>>20, p.from)
	case errors.Is(t.Err, traced.ErrTooManySteps):
		f = pastLimit(field, "a template takes more than %d steps, for %s", maxSteps, p.from)
	case errors.Is(t.Err, traced.ErrTooSlow):
		f = pastLimit(field, "a template takes more than %s, for %s", maxRunTime, p.from)
	case errors.Is(t.Err, errCountTooHigh):
		f = pastLimit(field, "a template fails for %s: %s", p.from, t.Cause)
	default:
		f = invalid(field, "a template fails for %s: %s", p.from, t.Cause).doubtIf(p.isGuess)
	}
	f.Offset = t.Offset
	return f
}

// value templates each string and key below a field by itself. Like the controller, it drops the nulls of mappings.
func (r *renderer) value(at manifest.Field, p parameters) (manifest.Value, *fault) {
	var b manifest.Builder
	if path, f := r.write(&b, at.Value, p); f != nil {
		return manifest.Value{}, f.at(at.Field(path...), p)
	}
	return b.Finish(), nil
}

// write returns the path of the string that fails, if one does.
func (r *renderer) write(b *manifest.Builder, value manifest.Value, p parameters) (manifest.Path, *textFault) {
	switch value.Kind() {
	case manifest.String:
		out, f := r.text(value.Str(), p, r.options)
		b.Str(out.Text)
		return nil, f
	case manifest.Map:
		return r.writeMapping(b, value, p)
	case manifest.List:
		defer b.Close(b.Open(manifest.List))
		for i, item := range value.Items() {
			if path, f := r.write(b, item, p); f != nil {
				return manifest.Path{i}.With(path...), f
			}
		}
	default:
		b.Value(value)
	}
	return nil, nil
}

func (r *renderer) writeMapping(b *manifest.Builder, mapping manifest.Value, p parameters) (manifest.Path, *textFault) {
	defer b.Close(b.Open(manifest.Map))
	isWritten := map[string]bool{}
	for key, value := range mapping.Entries() {
		if !value.IsSet() {
			continue
		}
		out, f := r.text(key, p, r.options)
		if f != nil {
			f.Offset = traced.NoOffset
			return manifest.Path{key}, f
		}
		// Of two keys that become one, the controller keeps either.
		if isWritten[out.Text] {
			continue
		}
		isWritten[out.Text] = true
		b.Key(out.Text)
		if path, f := r.write(b, value, p); f != nil {
			return manifest.Path{key}.With(path...), f
		}
	}
	return nil, nil
}

// text templates one string. The output of one that is no Go template has no Lines.
func (r *renderer) text(text string, p parameters, options string) (traced.Output, *textFault) {
	switch {
	case !strings.Contains(text, "{{"):
		return traced.Output{Text: text}, nil
	case !r.isGo:
		return flatText(text, p)
	}
	key := templateKey{text, options}
	if r.parsed[key] == nil {
		parsed, failure := traced.Parse(template.New("base").Option(options).Funcs(r.functions), text)
		if failure != nil {
			return traced.Output{}, &textFault{Failure: *failure, isSyntax: true}
		}
		r.parsed[key] = parsed
	}
	if strings.Contains(text, "rand") || strings.Contains(text, "uuidv4") || strings.Contains(text, "shuffle") {
		// Each set has values of its own, whatever other sets there are.
		r.parsed[key].Replace(helm.RepeatableFuncs(p.from + text))
	}
	out, failure := r.parsed[key].Run(p.values, traced.Limits{Bytes: maxOutputBytes, Steps: maxSteps, Time: maxRunTime})
	if failure != nil {
		return out, &textFault{Failure: *failure}
	}
	return out, nil
}

// flatTag is what a text must have on one line for the controller to take it as a flat template.
var flatTag = regexp.MustCompile(`\{\{.*\}\}`)

func flatText(text string, p parameters) (traced.Output, *textFault) {
	if !flatTag.MatchString(text) {
		return traced.Output{Text: text}, nil
	}
	parsed, err := fasttemplate.NewTemplate(text, "{{", "}}")
	if err != nil {
		return traced.Output{}, &textFault{Failure: traced.Failure{Offset: strings.LastIndex(text, "{{"), Cause: "a {{ has no }}"}, isSyntax: true}
	}
	size := len(text)
	filled, err := parsed.ExecuteFuncStringWithErr(func(w io.Writer, tag string) (int, error) {
		name := strings.TrimSpace(tag)
		value, isKnown := p.values[name].(string)
		if name == "" || !isKnown {
			return fmt.Fprintf(w, "{{%s}}", tag)
		}
		if size += len(value) - len("{{"+tag+"}}"); size > maxOutputBytes {
			return 0, traced.ErrTooLong
		}
		return io.WriteString(w, value)
	})
	if err != nil {
		return traced.Output{}, &textFault{Failure: traced.Failure{Offset: traced.NoOffset, Err: err}}
	}
	return traced.Output{Text: filled}, nil
}

// credentials are the user and password of a URL, and its query.
var credentials = regexp.MustCompile(`(://)[^\s/"]*@|(://[^\s?"]*\?)[^\s"]*`)

// withoutCredentials is for the errors of libraries, which may repeat a parameter.
func withoutCredentials(message string) string {
	return credentials.ReplaceAllString(credentials.ReplaceAllString(message, "$1$2"), "$1$2")
}

// withoutValues returns an error of the YAML parser, but for the key and value that it repeats if one is no JSON.
func withoutValues(err error) string {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.Contains(message, "map key") {
		return "a key is a list, a mapping or null"
	}
	return message
}

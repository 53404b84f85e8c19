package engine

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// secretTexts returns each form in which a rule could print a value of the target's Secrets, now or at the base, the
// longest first.
func (r *run) secretTexts() []string {
	var values []string
	for id := 0; r.env.Inventory.ByID(id) != nil; id++ {
		values = append(values, r.env.Inventory.ByID(id).SecretValues(false)...)
		values = append(values, r.env.Inventory.ByID(id).FilledSecrets...)
	}
	for id := -1; r.env.Base != nil && r.env.Base.ByID(id) != nil; id-- {
		values = append(values, r.env.Base.ByID(id).SecretValues(false)...)
		values = append(values, r.env.Base.ByID(id).FilledSecrets...)
	}
	return printedForms(values)
}

func printedForms(values []string) []string {
	var forms []string
	for _, value := range values {
		decoded, err := base64.StdEncoding.DecodeString(value)
		if err != nil {
			decoded = nil
		}
		for _, text := range []string{value, string(decoded)} {
			forms = append(forms, manifest.QuotedForms(text)...)
			forms = append(forms, strings.TrimSpace(text))
			// YAML writes a text of several lines with indentation between them.
			for line := range strings.Lines(text) {
				forms = append(forms, strings.TrimSpace(line))
			}
		}
		if len(value) >= manifest.ShortestRedacted {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(value)))
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	return slices.Compact(forms)
}

func redactorOf(texts []string) *strings.Replacer {
	var pairs []string
	for _, text := range texts {
		if len(text) >= manifest.ShortestRedacted {
			pairs = append(pairs, text, manifest.Redacted)
		}
	}
	return strings.NewReplacer(pairs...)
}

// redactFor returns what takes the target's Secrets out of a user's text about an object, which may be nil. Of a Secret
// that the text is about, labels and type go too.
func (u *userRun) redactFor(o *manifest.Object) func(string) string {
	var own []string
	if o != nil {
		own = o.SecretValues(true)
	}
	if len(own) == 0 {
		return u.redactor().Replace
	}
	ofObject := redactorOf(printedForms(own))
	return func(text string) string { return ofObject.Replace(u.redactor().Replace(text)) }
}

// redactFinding takes Secrets out of all that a user's rule can write.
func (u *userRun) redactFinding(f *finding.Finding) {
	redact := u.redactFor(f.Object)
	texts := []*string{&f.Message, &f.Subject, &f.Label, &f.Help, &f.Field, &f.Location.File}
	for i := range f.Notes {
		texts = append(texts, &f.Notes[i])
	}
	for i := range f.Related {
		texts = append(texts, &f.Related[i].Message)
	}
	if o := f.Overrun; o != nil {
		texts = append(texts, &o.Key, &o.Used, &o.Limit, &o.Excess, &o.Rest)
		for i := range o.Shares {
			texts = append(texts, &o.Shares[i].Resource, &o.Shares[i].Amount, &o.Shares[i].Working)
		}
	}
	for _, text := range texts {
		*text = redact(*text)
	}
}

// printerFor returns where the output of Rego's print goes for a rule that runs on an object, which may be nil.
func (u *userRun) printerFor(o *manifest.Object) func(string) {
	if u.policies.Print == nil {
		return nil
	}
	return func(line string) { u.policies.Print(u.redactFor(o)(line)) }
}

// withoutSecrets cuts an error of OPA's, which may quote values, down to the builtin or rule that it starts with, if the
// object holds a Secret or if the error holds the start of a value of any Secret. An error may cut a value short.
func (u *userRun) withoutSecrets(cause string, o *manifest.Object) string {
	const shortest, longest = 4, 12
	quoted := func(text string) bool {
		return len(text) >= shortest && strings.Contains(cause, text[:min(len(text), longest)])
	}
	if o != nil && !o.WithoutSecrets().Equal(o.Value) || slices.ContainsFunc(u.secrets(), quoted) {
		if start, _, more := strings.Cut(cause, ":"); more {
			return start + ": (withheld, because it could quote a Secret)"
		}
	}
	return u.redactFor(o)(cause)
}

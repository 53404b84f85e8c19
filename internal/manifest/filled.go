package manifest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// ShortestRedacted is the shortest value of a Secret that is searched for in text. Shorter ones are in it by chance.
const ShortestRedacted = 6

// QuotedForms returns a text as it may stand in a message: as it is, and between the quotes of Go and of JSON.
func QuotedForms(text string) []string {
	quoted := strconv.Quote(text)
	asJSON, _ := json.Marshal(text) // Marshalling a string cannot fail.
	return []string{text, quoted[1 : len(quoted)-1], string(asJSON[1 : len(asJSON)-1])}
}

// A Concealment takes the values of some Secrets out of texts.
type Concealment struct {
	// forms are the ways in which the values may be written, the longest first.
	forms    []string
	replacer *strings.Replacer
}

// Replace puts Redacted in place of each value, and of what is left of one where a text was shortened.
func (c *Concealment) Replace(text string) string {
	const ellipsis = "..."
	parts := strings.Split(c.replacer.Replace(text), ellipsis)
	for i := range len(parts) - 1 {
		parts[i] = c.withoutStartOfValue(parts[i])
	}
	return strings.Join(parts, ellipsis)
}

// withoutStartOfValue conceals the end of a text, if a value starts with that.
func (c *Concealment) withoutStartOfValue(text string) string {
	for start := max(len(text)-len(c.forms[0]), 0); start <= len(text)-ShortestRedacted; start++ {
		if slices.ContainsFunc(c.forms, func(form string) bool { return strings.HasPrefix(form, text[start:]) }) {
			return text[:start] + Redacted
		}
	}
	return text
}

// Concealer returns what replaces by Redacted the values of Secrets that were filled into the objects, or into what deploys
// or creates them. It is nil if there are none. A value that is part of an object's name is shown anyway, and is left out.
func Concealer(objects ...*Object) *Concealment {
	secrets := map[string]bool{}
	for _, o := range objects {
		for holder := o; holder != nil; holder = holder.Derivation.Parent {
			for _, secret := range holder.FilledSecrets {
				secrets[secret] = true
			}
		}
	}
	var forms []string
	for _, secret := range slices.Sorted(maps.Keys(secrets)) {
		isShown := func(o *Object) bool { return strings.Contains(o.Name, secret) || strings.Contains(o.Namespace, secret) }
		if len(secret) >= ShortestRedacted && !slices.ContainsFunc(objects, isShown) {
			forms = append(forms, QuotedForms(secret)...)
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(secret)))
			// Templates often change the case.
			forms = append(forms, strings.ToLower(secret), strings.ToUpper(secret))
		}
	}
	if len(forms) == 0 {
		return nil
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, Redacted)
	}
	return &Concealment{forms, strings.NewReplacer(pairs...)}
}

// concealed writes a value with a Concealer applied to its scalars. A number that was a Secret's becomes a string.
func (b *Builder) concealed(v Value, concealer *Concealment) {
	if v.Kind() < List {
		if shown := concealer.Replace(v.Written()); shown != v.Written() {
			v = StringValue(shown)
		}
		b.Value(v)
		return
	}
	defer b.Close(b.Open(v.Kind()))
	for _, item := range v.Items() {
		b.concealed(item, concealer)
	}
	for key, field := range v.Entries() {
		b.Key(concealer.Replace(key))
		b.concealed(field, concealer)
	}
}

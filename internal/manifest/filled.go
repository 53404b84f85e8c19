package manifest

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// ShortestRedacted is the shortest value of a Secret that is searched for in text. Shorter ones are in it by chance.
const ShortestRedacted = 6

// Concealer returns what replaces by Redacted the values of Secrets that were filled into the objects, or into what deploys
// or creates them. It is nil if there are none. A value that is part of an object's name is shown anyway, and is left out.
func Concealer(objects ...*Object) *strings.Replacer {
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
			quoted := strconv.Quote(secret)
			forms = append(forms, secret, quoted[1:len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(secret)))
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
	return strings.NewReplacer(pairs...)
}

// concealed writes a value with a Concealer applied to its scalars. A number that was a Secret's becomes a string.
func (b *Builder) concealed(v Value, concealer *strings.Replacer) {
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

package manifest

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
)

// ShortestRedacted is the shortest value of a Secret that is searched for in text. Shorter ones are in it by chance.
const ShortestRedacted = 6

// Concealer returns what replaces by Redacted the values of Secrets that were filled into o, or into what deploys or creates
// it. It is nil if there are none.
func (o *Object) Concealer() *strings.Replacer {
	var forms []string
	for holder := o; holder != nil; holder = holder.Derivation.Parent {
		for _, secret := range holder.FilledSecrets {
			// What names an object is always shown.
			if len(secret) >= ShortestRedacted && !strings.Contains(o.Label(), secret) {
				quoted := strconv.Quote(secret)
				forms = append(forms, secret, quoted[1:len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(secret)))
			}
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

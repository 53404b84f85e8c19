package helm

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// minSecretLength is the shortest value that is searched for in text. Shorter ones are in it by chance.
const minSecretLength = 4

// FilledSecrets returns what the chart was given of Secrets, which its objects may hold. A template indents a text of
// several lines, so each of those counts too.
func (r *Rendering) FilledSecrets() []string {
	var secrets []string
	for _, layer := range r.chart.layers() {
		for _, place := range layer.Written {
			secrets = append(secrets, place.FilledSecrets...)
			if place.IsSecret {
				secrets = append(secrets, credentials(place.Values, true)...)
			}
		}
	}
	for _, secret := range secrets {
		for line := range strings.Lines(secret) {
			secrets = append(secrets, strings.TrimSpace(line))
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// Redact takes the values that may be secret out of a message.
func (r *Rendering) Redact(message string) string {
	secrets := credentialsIn(r.places())
	// The longest go first, since one may be part of another.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		quoted := strconv.Quote(secret)
		quoted = quoted[1 : len(quoted)-1]
		// A schema's validator puts a value in single quotes.
		bySchema := strings.NewReplacer(`\"`, `"`, `'`, `\'`).Replace(quoted)
		message = strings.NewReplacer(secret, "***", quoted, "***", bySchema, "***").Replace(message)
	}
	return message
}

// SecretTexts returns the values of the Secrets in an object, as they are written and decoded.
func SecretTexts(o *manifest.Object) []string {
	texts := o.SecretValues(false)
	for _, text := range texts {
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			texts = append(texts, string(decoded))
		}
	}
	return texts
}

// credentialsIn leaves out the defaults of a published chart, which are words such as "password".
func credentialsIn(places []Place) []string {
	var found []string
	for _, place := range places {
		if place.Origin != nil || !place.IsRemote {
			found = append(found, credentials(place.Values, place.IsSecret)...)
		}
		found = append(found, slices.DeleteFunc(slices.Clone(place.FilledSecrets), func(secret string) bool { return len(secret) < minSecretLength })...)
	}
	return found
}

// Credentials returns those of a chart's values, or of a document that holds some, which are probably bound for a Secret.
func Credentials(values manifest.Value) []string { return credentials(values, false) }

// credentials returns the values that are probably bound for a Secret, going by the keys above them.
func credentials(values manifest.Value, secret bool) []string {
	var found []string
	if secret && values.Kind() != manifest.Bool && values.IsSet() && len(values.Written()) >= minSecretLength {
		found = append(found, values.Written())
	}
	for key, value := range values.Entries() {
		found = append(found, credentials(value, secret || NamesCredential(key))...)
	}
	for _, item := range values.Items() {
		found = append(found, credentials(item, secret)...)
	}
	return found
}

// NamesCredential reports whether a key suggests that what is under it is secret.
func NamesCredential(key string) bool {
	return slices.ContainsFunc([]string{"pass", "secret", "token", "key", "credential", "auth"}, func(word string) bool {
		return strings.Contains(strings.ToLower(key), word)
	})
}

package diff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A diff is posted where more people read it than can read the repository's history. So beyond what audit render hides,
// it hides the places that a Secret's value comes from or is copied to, and the hashes by which a guess could be tested.

// shortestPart is the shortest value that is looked for within a longer text, where other signs point to it.
const shortestPart = 4

var (
	// https://getsops.io/docs/#encryption-protocol
	ciphertext = regexp.MustCompile(`ENC\[[A-Z0-9_]+,[^\]]*\]`)
	// A text that matches both of these holds the manifest of a Secret, as a patch or a chart's values may.
	secretKind = regexp.MustCompile(`(?m)(^|[{,])[\s-]*"?kind"?:\s*["']?Secret\b`)
	secretData = regexp.MustCompile(`\b(data|stringData)"?:`)

	credentialKey = regexp.MustCompile(`(?i)(pass|password|passwd|passphrase|secret|token|\wkey|credentials?)$`)
	// passwordKey leaves out the keys that often hold only the name of a Secret, or of one of its keys.
	passwordKey = regexp.MustCompile(`(?i)(password|passwd|passphrase|token|api_?key|client_?secret)$`)
	digestKey   = regexp.MustCompile(`(?i)checksum|hash|sha|digest|secret`)
	digest      = regexp.MustCompile(`^[0-9a-f]{32,}$`)
	base64Run   = regexp.MustCompile(`[A-Za-z0-9+/]{8,}={0,2}`)
)

// withoutSecrets returns what may be shown of one side's value of an object.
func (p *pair) withoutSecrets(m match, v manifest.Value) manifest.Value {
	if v.Kind() == manifest.Absent {
		return v
	}
	holder := manifest.Object{Name: m.latest().Name, Namespace: m.latest().Namespace}
	c := concealment{known: p.secrets(), isSealed: m.latest().Kind == "SealedSecret"}
	for _, o := range []*manifest.Object{m.before.Object, m.after.Object} {
		if o == nil {
			continue
		}
		holder.Sensitive = holder.Sensitive || o.ResemblesSecret()
		c.isDeployer = c.isDeployer || o.Followed || o.Tried
		c.filled = append(c.filled, o.FilledSecrets...)
		for each := o; each != nil; each = each.Derivation.Parent {
			holder.FilledSecrets = append(holder.FilledSecrets, each.FilledSecrets...)
		}
	}
	c.mayHashSecret = len(holder.FilledSecrets) > 0 || c.known.namespaces[holder.Namespace]
	isSecret := func(o *manifest.Object) bool { return o.Type() == "Secret" || len(o.FilledSecrets) > 0 }
	holder.Value = p.after.withoutHashes(p.before.withoutHashes(v, isSecret), isSecret)
	return rewrite(holder.WithoutSecrets(), nil, c.edit)
}

// A concealment hides, in one object, what Object.WithoutSecrets leaves.
type concealment struct {
	known *secrets
	// filled are the values that its deployer filled in.
	filled                  []string
	mayHashSecret, isSealed bool
	// isDeployer says that the object's values may become a Secret that cannot be seen.
	isDeployer bool
}

func (c *concealment) edit(path manifest.Path, field manifest.Value) (manifest.Value, bool) {
	redacted := manifest.StringValue(manifest.Redacted)
	switch {
	case len(path) == 1 && keyAt(path, 0) == "sops":
		return redacted, true
	case isIdentity(path):
		return field, true
	case field.Get("target", "kind").Str() == "Secret" && field.Get("patch").IsSet():
		return field.With(manifest.Path{"patch"}, redacted), true
	// An environment variable, or a parameter of a chart, has its key in a field.
	case c.isCredential(field.Get("name").Str(), field.Get("value").Written()):
		return field.With(manifest.Path{"value"}, redacted), true
	case field.Kind() == manifest.Map && len(path) > 0:
		return c.hideKeys(field), false
	case field.Kind() != manifest.String && field.Kind() != manifest.Number:
		return field, false
	case c.hidesWhole(path, field.Written()):
		return redacted, true
	}
	if shown := c.hideParts(keyAt(path, 0), field.Written()); shown != field.Written() {
		return manifest.StringValue(shown), true
	}
	return field, true
}

// isIdentity reports whether a field is among those that the heading shows.
func isIdentity(path manifest.Path) bool {
	key := keyAt(path, 0)
	return len(path) == 1 && (key == "apiVersion" || key == "kind") || len(path) == 2 && keyAt(path, 1) == "metadata" && manifest.IsSecretIdentity(key)
}

func (c *concealment) hidesWhole(path manifest.Path, text string) bool {
	const sha256Digits = 64
	key := keyAt(path, 0)
	isChecksum := digest.MatchString(text) && digestKey.MatchString(key) && (keyAt(path, 1) == "annotations" || keyAt(path, 1) == "labels") ||
		len(c.filled) > 0 && len(text) == sha256Digits && digest.MatchString(text)
	return c.mayHashSecret && isChecksum ||
		c.isSealed && keyAt(path, 1) == "encryptedData" ||
		text != "" && slices.Contains(c.filled, text) ||
		c.isCredential(key, text) ||
		c.known.encoded[text] ||
		holdsSecretManifest(text)
}

func holdsSecretManifest(text string) bool {
	return strings.Contains(text, "Secret") && secretKind.MatchString(text) && secretData.MatchString(text)
}

// hideKeys hides the keys of a mapping that are a Secret's value, as in a table of API keys. Numbers keep them apart.
func (c *concealment) hideKeys(mapping manifest.Value) manifest.Value {
	hidden := 0
	for key, field := range mapping.Entries() {
		if !isOrdinary(key) && slices.Contains(c.known.wordsIn(key), key) {
			hidden++
			mapping = mapping.With(manifest.Path{key}, manifest.Value{}).With(manifest.Path{fmt.Sprintf("%s %d", manifest.Redacted, hidden)}, field)
		}
	}
	return mapping
}

// isCredential reports whether a value under a key such as "password" is part of a Secret, as when a chart writes it
// into a file or a URL there, or is likely to become one.
func (c *concealment) isCredential(key, value string) bool {
	if len(value) < shortestPart || value == "true" || value == "false" || manifest.IsUnknown(value) || !credentialKey.MatchString(key) {
		return false
	}
	return c.isDeployer && passwordKey.MatchString(key) || strings.Contains(c.known.text, value)
}

func (c *concealment) hideParts(key, text string) string {
	if strings.Contains(text, "ENC[") {
		text = ciphertext.ReplaceAllString(text, manifest.Redacted)
	}
	for _, secret := range c.filled {
		if len(secret) >= shortestPart && len(secret) < manifest.ShortestRedacted {
			text = replaceWord(text, secret, manifest.Redacted)
		}
	}
	// A user name such as "postgres" is in an image by chance.
	if key == "image" {
		return text
	}
	return c.hideCredentials(c.hideWords(c.hideEncoded(text)))
}

// hideCredentials applies isCredential to a text that is YAML, JSON or an env file.
func (c *concealment) hideCredentials(text string) string {
	var values []string
	for key, value := range credentialsIn(text) {
		if c.isCredential(key, value) {
			values = append(values, value)
		}
	}
	for _, value := range longestFirst(values) {
		text = replaceWord(text, value, manifest.Redacted)
	}
	return text
}

// longestFirst sorts texts for replacing, since one may be part of another.
func longestFirst(texts []string) []string {
	slices.SortStableFunc(texts, func(a, b string) int { return len(b) - len(a) })
	return texts
}

// hideWords hides the Secrets' values in a text. An ordinary word is part of a longer one by chance, and no other is.
func (c *concealment) hideWords(text string) string {
	for _, word := range longestFirst(c.known.wordsIn(text)) {
		if isOrdinary(word) {
			text = replaceWord(text, word, manifest.Redacted)
		} else {
			text = strings.ReplaceAll(text, word, manifest.Redacted)
		}
	}
	return text
}

// hideEncoded hides the base64 that has a Secret or its value inside, as the header of basic authentication does.
func (c *concealment) hideEncoded(text string) string {
	return base64Run.ReplaceAllStringFunc(text, func(run string) string {
		if inner, isText := decoded(run); isText && (c.hideWords(inner) != inner || holdsSecretManifest(inner)) {
			return manifest.Redacted
		}
		return run
	})
}

package diff

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A diff is posted where more people read it than can read the repository's history. So beyond what audit render hides,
// it hides the places that a Secret's value comes from or is copied to, and the hashes by which a guess could be tested.

const (
	// shortestPart is the shortest value that is looked for within a longer text, where other signs point to it.
	shortestPart = 4
	// shortestLine is the shortest line of a file in a Secret that is looked for. Shorter ones are common to many files.
	shortestLine = 32
)

var (
	// https://getsops.io/docs/#encryption-protocol
	ciphertext = regexp.MustCompile(`ENC\[[A-Z0-9_]+,[^\]]*\]`)
	// A text that matches both of these holds the manifest of a Secret, as a patch or a chart's values may.
	secretKind = regexp.MustCompile(`(?m)(^|[{,])[\s-]*"?kind"?:\s*["']?Secret\b`)
	secretData = regexp.MustCompile(`\b(data|stringData)"?:`)

	credentialKey = regexp.MustCompile(`(?i)(pass|password|passwd|passphrase|secret|token|\wkey|credentials?)$`)
	// passwordKey leaves out the keys that often hold only the name of a Secret, or of one of its keys.
	passwordKey = regexp.MustCompile(`(?i)(password|passwd|passphrase|token|api_?key|client_?secret)$`)
	// credentialLine has the key and the value of a line of YAML, or of an env file, as its groups.
	credentialLine = regexp.MustCompile(`(?m)([\w.-]+)"?\s*[:=][ \t]*["']?([^\s"',]+)`)
	digestKey      = regexp.MustCompile(`(?i)checksum|hash|sha|digest|secret`)
	digest         = regexp.MustCompile(`^[0-9a-f]{32,}$`)
)

// secrets are what the Secrets of one target hold.
type secrets struct {
	// text joins all their values, as written and decoded, and names those of all the target's objects.
	text, names string
	// words holds the values that can be told in other objects by their first characters.
	words map[string][]string
	// namespaces are those that have a Secret.
	namespaces map[string]bool
}

func secretsOf(objects []engine.Admitted) *secrets {
	s := &secrets{words: map[string][]string{}, namespaces: map[string]bool{}}
	var texts, words []string
	var names strings.Builder
	for _, o := range objects {
		names.WriteString(o.Namespace + "/" + o.Name + "\n")
		if o.Type() == manifest.CRDType || !o.ResemblesSecret() && !o.Value.MayContain("Secret") {
			continue
		}
		// The record of an encryption holds versions and dates.
		plain := *o.Object
		plain.Value = o.Value.With(manifest.Path{"sops"}, manifest.Value{})
		for _, value := range plain.SecretValues(false) {
			s.namespaces[o.Namespace] = true
			texts = append(texts, value)
			if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && utf8.Valid(decoded) {
				texts = append(texts, string(decoded))
			}
		}
	}
	s.text = strings.Join(texts, "\x00")
	s.names = names.String()
	for _, text := range texts {
		// A placeholder is no value yet.
		words = append(words, slices.DeleteFunc(wordsOf(text), manifest.IsUnknown)...)
	}
	slices.Sort(words)
	for _, word := range slices.Compact(words) {
		start := word[:manifest.ShortestRedacted]
		s.words[start] = append(s.words[start], word)
	}
	return s
}

// wordsIn returns the words that a text holds. One that is part of an object's name is shown anyway, and is left out.
func (s *secrets) wordsIn(text string) []string {
	var found []string
	for i := 0; len(s.words) > 0 && i+manifest.ShortestRedacted <= len(text); i++ {
		for _, word := range s.words[text[i:i+manifest.ShortestRedacted]] {
			if strings.HasPrefix(text[i:], word) && !slices.Contains(found, word) && !strings.Contains(s.names, word) {
				found = append(found, word)
			}
		}
	}
	return found
}

// wordsOf returns the forms of a value that are not in other objects by chance.
func wordsOf(value string) []string {
	var words []string
	if whole := strings.TrimSpace(value); len(whole) >= manifest.ShortestRedacted {
		words = append(manifest.QuotedForms(whole), base64.StdEncoding.EncodeToString([]byte(value)))
	}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine {
			words = append(words, line)
		}
	}
	return words
}

// withoutSecrets returns what may be shown of one side's value of an object. The Secrets of both sides count, since a
// change may move a value into a Secret or out of one.
func (p *pair) withoutSecrets(m match, v manifest.Value) manifest.Value {
	if v.Kind() == manifest.Absent {
		return v
	}
	holder := manifest.Object{Name: m.latest().Name, Namespace: m.latest().Namespace}
	c := concealment{known: []*secrets{p.before.secrets(), p.after.secrets()}, isSealed: m.latest().Kind == "SealedSecret"}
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
	c.mayHashSecret = len(holder.FilledSecrets) > 0
	for _, s := range c.known {
		c.mayHashSecret = c.mayHashSecret || s.namespaces[holder.Namespace]
	}
	isSecret := func(o *manifest.Object) bool { return o.Type() == "Secret" || len(o.FilledSecrets) > 0 }
	holder.Value = p.after.withoutHashes(p.before.withoutHashes(v, isSecret), isSecret)
	return rewrite(holder.WithoutSecrets(), nil, c.edit)
}

// A concealment hides, in one object, what Object.WithoutSecrets leaves.
type concealment struct {
	known []*secrets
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
		strings.Contains(text, "Secret") && secretKind.MatchString(text) && secretData.MatchString(text)
}

// isCredential reports whether a value under a key such as "password" is part of a Secret, as when a chart writes it
// into a file or a URL there, or is likely to become one.
func (c *concealment) isCredential(key, value string) bool {
	if len(value) < shortestPart || value == "true" || value == "false" || manifest.IsUnknown(value) || !credentialKey.MatchString(key) {
		return false
	}
	return c.isDeployer && passwordKey.MatchString(key) ||
		slices.ContainsFunc(c.known, func(s *secrets) bool { return strings.Contains(s.text, value) })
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
	var words []string
	for _, s := range c.known {
		words = append(words, s.wordsIn(text)...)
	}
	// One may be part of another.
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	for _, word := range words {
		text = replaceWord(text, word, manifest.Redacted)
	}
	if !strings.ContainsAny(text, ":=") {
		return text
	}
	for _, found := range credentialLine.FindAllStringSubmatch(text, -1) {
		if c.isCredential(found[1], found[2]) {
			text = replaceWord(text, found[2], manifest.Redacted)
		}
	}
	return text
}

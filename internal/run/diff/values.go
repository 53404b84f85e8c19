package diff

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/manifest"
)

// shortestLine is the shortest line of a file in a Secret that is looked for. Shorter ones are common to many files.
const shortestLine = 32

var (
	ordinaryWord = regexp.MustCompile(`^([a-z]{1,12}|[0-9]{1,12})$`)
	// settingKey matches the keys of a Secret that say where or as whom to connect, and not with what.
	settingKey = regexp.MustCompile(`(?i)(^|[_.-])(user|username|host|hostname|db|dbname|database|driver|scheme|protocol|sslmode|type|provider|env|environment|namespace|project)$`)
	// urlPassword has the password as its group.
	urlPassword = regexp.MustCompile(`://[^\s/:@]*:([^\s/@]+)@`)
)

// secrets are what the Secrets of all targets hold, on both sides. A change may move a value into a Secret or out of
// one, and a value in one cluster's Secret may be written in another's objects.
type secrets struct {
	// text joins all their values, as written and decoded, and names those of all objects.
	text, names string
	// words holds the values that can be told in other objects by their first characters.
	words map[string][]string
	// encoded holds the base64 of the values that are too short for that.
	encoded map[string]bool
	// namespaces are those that have a Secret.
	namespaces map[string]bool
}

func secretsOf(targets []*Target) *secrets {
	s := &secrets{words: map[string][]string{}, encoded: map[string]bool{}, namespaces: map[string]bool{}}
	var texts []string
	var names strings.Builder
	for _, t := range targets {
		for _, o := range t.Objects {
			names.WriteString(o.Namespace + "/" + o.Name + "\n")
			if o.Type() == manifest.CRDType || !o.ResemblesSecret() && !o.Value.MayContain("Secret") {
				continue
			}
			values := valuesOf(o.Object)
			texts = append(texts, values...)
			s.namespaces[o.Namespace] = s.namespaces[o.Namespace] || len(values) > 0
		}
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	s.text, s.names = strings.Join(texts, "\x00"), names.String()
	for _, text := range texts {
		s.add(text)
	}
	return s
}

// valuesOf returns the values of the Secrets in an object, as written and decoded.
func valuesOf(o *manifest.Object) []string {
	private := *o
	// The record of an encryption holds versions and dates.
	private.Value = o.Value.With(manifest.Path{"sops"}, manifest.Value{})
	for _, section := range []string{"data", "stringData"} {
		for key, field := range o.Value.Get(section).Entries() {
			value := field.Text()
			if section == "data" {
				value, _ = decoded(value)
			}
			if isSetting(o, key, value) {
				private.Value = private.Value.With(manifest.Path{section, key}, manifest.Value{})
			}
		}
	}
	values := private.SecretValues(false)
	for _, value := range values {
		if text, isText := decoded(value); isText {
			values = append(values, text)
		}
	}
	return values
}

// isSetting reports whether an entry of a Secret is one that other objects repeat in the open: a word such as the user
// "postgres", or the address of one of Argo CD's repositories or clusters. To hide those there would only give them away.
func isSetting(secret *manifest.Object, key, value string) bool {
	isOfArgoCD := secret.Value.Get("metadata", "labels", "argocd.argoproj.io/secret-type").IsSet()
	isAddress := (key == "url" || key == "server" || key == "name") && !strings.Contains(value, "?") && !hasLogin(value)
	return isOfArgoCD && isAddress || settingKey.MatchString(key) && isOrdinary(value)
}

// hasLogin reports whether an address has something before an @ that may be a token.
func hasLogin(address string) bool {
	login, _, found := strings.Cut(strings.TrimPrefix(address, "ssh://"), "@")
	return found && login != "git"
}

// isOrdinary reports whether a text is a short word in lower case, or a short number.
func isOrdinary(text string) bool { return ordinaryWord.MatchString(text) }

// decoded returns the text that some base64 stands for, if it does for one.
func decoded(encoded string) (text string, isText bool) {
	bytes, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !utf8.Valid(bytes) {
		return "", false
	}
	return string(bytes), true
}

// add makes one value known, in all its forms.
func (s *secrets) add(value string) {
	if encoded := base64.StdEncoding.EncodeToString([]byte(value)); value != "" && len(value) < manifest.ShortestRedacted {
		s.encoded[encoded] = true
	}
	for _, word := range wordsOf(value) {
		// A placeholder is no value yet.
		if len(word) >= manifest.ShortestRedacted && !manifest.IsUnknown(word) {
			start := word[:manifest.ShortestRedacted]
			s.words[start] = union(s.words[start], word)
		}
	}
}

// wordsOf returns the forms of a value, and of the parts of it that are secret by themselves.
func wordsOf(value string) []string {
	parts := []string{strings.TrimSpace(value)}
	for key, assigned := range credentialsIn(value) {
		if passwordKey.MatchString(key) {
			parts = append(parts, assigned)
		}
	}
	for _, found := range urlPassword.FindAllStringSubmatch(value, -1) {
		parts = append(parts, found[1])
	}
	var words []string
	if len(parts[0]) >= manifest.ShortestRedacted {
		words = append(words, base64.StdEncoding.EncodeToString([]byte(value)))
	}
	for _, part := range parts {
		if len(part) >= manifest.ShortestRedacted && !manifest.IsUnknown(part) {
			words = append(append(words, manifest.QuotedForms(part)...), url.QueryEscape(part))
		}
	}
	isPEM := strings.Contains(value, "-----BEGIN ")
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine || isPEM && base64Run.FindString(line) == line {
			words = append(words, line)
		}
	}
	return words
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

package manifest

import (
	"regexp"
	"strings"
)

// Of what may be a Secret, only what is known to be safe is shown: a slip of the hand can put a password under any key.

// Redacted stands in for a value that is not shown.
const Redacted = "<redacted>"

// LastApplied is the annotation in which kubectl keeps a copy of the whole object, a Secret's values included.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// IsSecretKind reports whether a kind is Secret, or a slip for it.
func IsSecretKind(kind string) bool { return Near(kind, "Secret") }

// IsSecretData reports whether a key is one of the two that hold a Secret's values, or a slip for one.
func IsSecretData(key string) bool { return strings.EqualFold(key, "data") || Near(key, "stringData") }

// IsSecretIdentity reports whether a key of a Secret's metadata is safe to show.
func IsSecretIdentity(key string) bool {
	return key == "name" || key == "generateName" || key == "namespace"
}

// ResemblesSecret reports whether a whole object is a Secret, or may have been meant as one.
func (v Value) ResemblesSecret() bool {
	for key, field := range v.Entries() {
		if Near(key, "stringData") || strings.EqualFold(key, "kind") && IsSecretKind(field.Str()) {
			return true
		}
	}
	return v.Get("data").Kind() != Absent && v.Get("apiVersion").Str() == "v1" && v.Get("kind").Str() != "ConfigMap"
}

// isInnerSecret is ResemblesSecret for a mapping within another object, where {kind: Secret, name: tls} is a reference.
func (v Value) isInnerSecret() bool {
	named, filled := false, false
	for key, field := range v.Entries() {
		named = named || strings.EqualFold(key, "kind") && IsSecretKind(field.Str())
		filled = filled || key == "metadata" || IsSecretData(key)
	}
	return named && filled
}

// ResemblesSecret reports whether o is a Secret, or may have been meant as one.
func (o *Object) ResemblesSecret() bool { return o.Sensitive || o.Value.ResemblesSecret() }

// WithoutSecrets returns o's value with Redacted in place of all that a Secret in it, at any depth, must not show, and
// of what a Secret filled into it.
func (o *Object) WithoutSecrets() Value {
	var b Builder
	if o.ResemblesSecret() {
		b.secret(o.Value)
	} else {
		b.withoutSecrets(o.Value)
	}
	if concealer := Concealer(o); concealer != nil {
		b.concealed(b.Finish(), concealer)
	}
	return b.Finish()
}

func (b *Builder) withoutSecrets(v Value) {
	switch {
	case v.Kind() < List:
		b.Value(v)
		return
	case v.isInnerSecret():
		b.secret(v)
		return
	}
	defer b.Close(b.Open(v.Kind()))
	for _, item := range v.Items() {
		b.withoutSecrets(item)
	}
	for key, field := range v.Entries() {
		b.Key(key)
		if key == LastApplied && field.MayContain("Secret") {
			b.Str(Redacted)
		} else {
			b.withoutSecrets(field)
		}
	}
}

// secret writes a Secret's identity and the names of its keys.
func (b *Builder) secret(v Value) {
	defer b.Close(b.Open(Map))
	for key, field := range v.Entries() {
		b.Key(key)
		switch {
		case (key == "apiVersion" || key == "kind") && field.Kind() == String:
			b.Value(field)
		case key == "metadata" && field.Kind() == Map:
			b.secretMetadata(field)
		default:
			b.redacted(key, field)
		}
	}
}

func (b *Builder) secretMetadata(v Value) {
	defer b.Close(b.Open(Map))
	for key, field := range v.Entries() {
		b.Key(key)
		if IsSecretIdentity(key) && field.Kind() < List {
			b.Value(field)
		} else {
			b.redacted(key, field)
		}
	}
}

// isSecretKey reports whether a Secret can have a key. One that it cannot, such as password:hunter2 without its space,
// may hold the value.
func isSecretKey(key string) bool {
	return strings.Trim(key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._") == ""
}

// redacted writes the keys of the value that a key has. Below data it writes only the first level, because a password
// that lacks its quotes can parse as a mapping.
func (b *Builder) redacted(key string, v Value) {
	if v.Kind() < List || v.Kind() == List && IsSecretData(key) {
		b.Str(Redacted)
		return
	}
	defer b.Close(b.Open(v.Kind()))
	for _, item := range v.Items() {
		b.redacted("", item)
	}
	for inner, field := range v.Entries() {
		switch {
		case !IsSecretData(key):
			b.Key(inner)
			b.redacted(inner, field)
		case isSecretKey(inner):
			b.Key(inner)
			b.Str(Redacted)
		}
	}
}

// SecretValues returns the scalars that the Secrets in o keep secret, at any depth. Their type, and metadata other than
// annotations that copy the data, are left out unless all is set: those words are common in other objects.
func (o *Object) SecretValues(all bool) []string {
	c := secretCollector{all: all}
	if o.ResemblesSecret() {
		c.secret(o.Value)
	} else {
		c.search(o.Value)
	}
	return c.values
}

var credentialAnnotation = regexp.MustCompile(`(?i)(token|password|secret|key)$`)

type secretCollector struct {
	all    bool
	values []string
}

func (c *secretCollector) search(v Value) {
	if v.isInnerSecret() {
		c.secret(v)
		return
	}
	for _, item := range v.Items() {
		c.search(item)
	}
	for _, field := range v.Entries() {
		c.search(field)
	}
}

func (c *secretCollector) secret(v Value) {
	for key, field := range v.Entries() {
		switch {
		case key == "apiVersion", key == "kind", key == "type" && !c.all:
		case key == "metadata":
			c.metadata(field)
		default:
			c.scalars(field)
		}
	}
}

func (c *secretCollector) metadata(v Value) {
	for key, field := range v.Entries() {
		switch {
		case IsSecretIdentity(key):
		case c.all || IsSecretData(key):
			c.scalars(field)
		case key == "annotations":
			for name, annotation := range field.Entries() {
				// OpenShift keeps a copy of a token in openshift.io/token-secret.value.
				if name == LastApplied || strings.HasSuffix(name, ".value") || credentialAnnotation.MatchString(name) {
					c.scalars(annotation)
				}
			}
		}
	}
}

func (c *secretCollector) scalars(v Value) {
	for _, item := range v.Items() {
		c.scalars(item)
	}
	for key, field := range v.Entries() {
		if !field.IsSet() && !isSecretKey(key) {
			c.values = append(c.values, key)
		}
		c.scalars(field)
	}
	if v.IsSet() && v.Kind() < List {
		c.values = append(c.values, v.Text())
		if v.Written() != v.Text() {
			c.values = append(c.values, v.Written())
		}
	}
}

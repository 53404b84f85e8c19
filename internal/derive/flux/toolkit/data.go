package toolkit

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/manifest"
)

// CopyFrom is the annotation with which a ResourceSet fills a ConfigMap or Secret from another.
const CopyFrom = OperatorGroup + "/copyFrom"

// Data is what is known of a ConfigMap or Secret that an owner refers to.
type Data struct {
	// Object is nil unless it is in the target.
	Object *manifest.Object
	// IsUnseen says that it is taken to be in the cluster, with content that is not known. With no Object and without
	// this, it is optional and absent.
	IsUnseen bool
	// Settings are in the order of their keys.
	Settings []Setting
}

// Setting is one key of a ConfigMap or Secret.
type Setting struct {
	Key string
	// Text is decoded. It is empty if the value is encrypted.
	Text        string
	IsEncrypted bool
	At          manifest.Field
}

// ReadData finds the ConfigMap or Secret that an item of substituteFrom or valuesFrom names.
func ReadData(seen *derive.Lookup, item manifest.Field) Data {
	kind, namespace, name := item.Get("kind").Text(), item.Object.Namespace, item.Get("name").Text()
	if o := seen.Get(kind, namespace, name); o != nil {
		return DataOf(o)
	}
	return Data{IsUnseen: !item.Get("optional").IsTrue() || manifest.IsPlaceholder(name) || kind == "Secret" && isMadeByOperator(seen, namespace, name)}
}

// DataOf reads a ConfigMap or Secret. One that still waits for a copy, or whose keys are encrypted too, is unseen.
func DataOf(o *manifest.Object) Data {
	if AwaitsCopy(o) {
		return Data{IsUnseen: true}
	}
	data := Data{Object: o}
	isSecret := o.Kind == "Secret"
	if isSecret {
		data.add(manifest.FieldOf(o, "stringData"), false)
	}
	data.add(manifest.FieldOf(o, "data"), isSecret)
	// The sort is stable, so stringData wins as it does in the API server.
	slices.SortStableFunc(data.Settings, func(a, b Setting) int { return cmp.Compare(a.Key, b.Key) })
	data.Settings = slices.CompactFunc(data.Settings, func(a, b Setting) bool { return a.Key == b.Key })
	return data
}

// AwaitsCopy reports whether a ConfigMap or Secret is to be filled from another, and has not been.
func AwaitsCopy(o *manifest.Object) bool {
	return o.Value.Get("metadata", "annotations", CopyFrom).IsSet() && o.Value.Get("data").Len()+o.Value.Get("stringData").Len() == 0
}

func (d *Data) add(mapping manifest.Field, isBase64 bool) {
	for key, value := range mapping.Entries() {
		setting := Setting{Key: key, Text: value.Text(), At: mapping.Field(key)}
		var err error
		if isBase64 && !isEncrypted(setting.Text) {
			var decoded []byte
			decoded, err = base64.StdEncoding.DecodeString(setting.Text)
			setting.Text = string(decoded)
		}
		if err != nil || isEncrypted(setting.Text) {
			setting.Text = ""
			setting.IsEncrypted = true
		}
		d.Settings = append(d.Settings, setting)
	}
}

// isEncrypted knows a value that SOPS replaced, and a whole file that it encrypted for a generator.
func isEncrypted(text string) bool {
	return strings.HasPrefix(text, "ENC[") || strings.Contains(text, `"data": "ENC[`)
}

// Setting returns the one with a key.
func (d Data) Setting(key string) (Setting, bool) {
	i := slices.IndexFunc(d.Settings, func(s Setting) bool { return s.Key == key })
	if i < 0 {
		return Setting{}, false
	}
	return d.Settings[i], true
}

// isMadeByOperator reports whether an ExternalSecret or a SealedSecret makes a Secret.
func isMadeByOperator(seen *derive.Lookup, namespace, name string) bool {
	makesIt := func(o *manifest.Object) bool {
		return o.Namespace == namespace && cmp.Or(o.Value.Get("spec", "target", "name").Text(), o.Name) == name
	}
	return seen.Get("bitnami.com/SealedSecret", namespace, name) != nil || len(seen.Select("external-secrets.io/ExternalSecret", makesIt)) > 0
}

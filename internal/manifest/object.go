package manifest

import (
	"cmp"
	"slices"
	"strings"
)

// Object is one manifest. The three documents that count as objects without a kind (kubectl version output, a
// Chart.yaml with kubeVersion, a snapshot with only measurements) have Kindless set and an empty Kind.
type Object struct {
	APIVersion string
	Kind       string
	Name       string
	// Namespace is as written until an inventory takes the object; then it is the effective one, and empty for a
	// cluster-scoped kind. Value is never changed.
	Namespace string
	Value     Value
	Origin    Origin
	Kindless  Kindless
	// ID is the object's position in its inventory.
	ID int
	// Snapshot marks an object that describes the cluster as it stands, and is not the user's to edit.
	Snapshot bool
	// LocalConfig marks a function-mode item that is context only: others may refer to it, but it is never charged.
	LocalConfig bool
	// Borrowed marks a limit that belongs to another target, which reports what is wrong with it.
	Borrowed bool
	// Implied marks an object that nobody wrote and that deploying the input creates all the same, as Helm does its
	// record of a release. Only a quota counts it.
	Implied bool
	// IdleHook marks a hook in Helm's output that no install or upgrade creates: one for a test, deletion or rollback.
	IdleHook bool
	// HookQueue names the release of a hook that Helm waits for. The pods of one queue never run together.
	HookQueue string
	// Sensitive marks an object that was written as a Secret, although Value does not show that.
	Sensitive bool
	// FilledSecrets are the values of Secrets that its deployer filled into Value. See Concealer.
	FilledSecrets []string
	// Paged marks an item of a list whose metadata.continue says that there are more pages.
	Paged bool
	// MayBePatch marks an object of a loose file below a kustomization's directory. It may be a patch that is not in use,
	// and so need not be a whole manifest.
	MayBePatch bool
	// Merged marks what kubectl makes of two objects with no "---" between them.
	Merged bool
	// Remote marks an object of a chart or repository that was fetched, which the user cannot edit. A misspelt field
	// in it is only a warning, unless a figure depends on it.
	Remote bool
	// LacksValues marks an object of a chart that was rendered without values which cannot be seen.
	LacksValues bool
	// Followed marks an object that deploys others, when those are among the inputs because of it.
	Followed bool
	// Tried marks an object that was followed, or else has a problem or a gap that says why not.
	Tried bool
	// IfAbsent marks an object that its deployer creates if there is none, and never deletes.
	IfAbsent bool
	// Templated marks an Application that an ApplicationSet generated.
	Templated bool
	// Guessed marks an Application that was generated for the only cluster in sight, and may not be meant for that.
	Guessed bool
	// OtherDeployers deploy a copy of it too, which was dropped.
	OtherDeployers []*Object
	// Derivation is zero for an object that was read from the inputs.
	Derivation Derivation
	// Parts are the workloads that a declaration gives this instance, when it is they that are charged.
	Parts []*Object
	// Declared marks an instance of a kind that has such a declaration.
	Declared bool
	// Covered marks what an export shows of an instance whose parts are charged in its place.
	Covered bool
}

// Derivation says which object another comes from, and how.
type Derivation struct {
	Parent *Object
	How    How
}

// How tells the two ways in which an object yields others.
type How int

const (
	// Deployed objects were written by the user, as a chart's are. Every check applies to them.
	Deployed How = iota + 1
	// Created objects are made by a controller, as kro's are. They count, but conftest policies do not see them, and one
	// replaces an input of its identity in silence.
	Created
)

// IsRemoteAt reports whether a field was written in a remote, and not by a patch of the user's.
func (o *Object) IsRemoteAt(spot Spot) bool {
	if mixed, isMixed := o.Origin.(MixedOrigin); isMixed && o.Remote {
		return mixed.IsRemote(spot)
	}
	return o.Remote
}

// Creator returns the object whose controller makes o, or nil.
func (o *Object) Creator() *Object {
	if o.Derivation.How != Created {
		return nil
	}
	return o.Derivation.Parent
}

// RootCreator returns the object that the user wrote, and that o is or was created for.
func (o *Object) RootCreator() *Object {
	for o.Creator() != nil {
		o = o.Creator()
	}
	return o
}

// StandingFor returns a copy of o which knows what deploys a twin that is dropped.
func (o *Object) StandingFor(dropped *Object) *Object {
	both := *o
	both.OtherDeployers = slices.Concat(o.OtherDeployers, dropped.OtherDeployers)
	if deployer := dropped.Derivation.Parent; deployer != nil {
		both.OtherDeployers = append(both.OtherDeployers, deployer)
	}
	return &both
}

// Deployers returns the objects that deploy o or its creator, the nearest first. What stands for a configured chart has
// no apiVersion, and is not among them.
func (o *Object) Deployers() []*Object {
	var deployers []*Object
	for next := o.RootCreator().Derivation.Parent; next != nil && next.APIVersion != ""; next = next.Derivation.Parent {
		deployers = append(deployers, next)
	}
	return deployers
}

// Identity is what two objects must share to be one in a cluster.
type Identity struct{ Type, Namespace, Name string }

// Identity returns the object's identity, with its namespace as it stands.
func (o *Object) Identity() Identity { return Identity{o.Type(), o.Namespace, o.Name} }

// Kindless says which document without a kind an Object is. The values serve as its Type.
type Kindless string

// The documents that count as objects without a kind.
const (
	KubectlVersion Kindless = "kindless/KubectlVersion"
	HelmChart      Kindless = "kindless/Chart"
	Measurements   Kindless = "kindless/Measurements"
)

// NewObject reads the header fields of value. A name of the wrong type still says which object the author meant.
func NewObject(value Value, origin Origin) *Object {
	metadata := value.Get("metadata")
	return &Object{
		APIVersion: value.Get("apiVersion").Str(),
		Kind:       value.Get("kind").Str(),
		Name:       nameIn(metadata.Get("name")),
		Namespace:  nameIn(metadata.Get("namespace")),
		Value:      value,
		Origin:     origin,
	}
}

func nameIn(field Value) string {
	if field.Kind() == String || !field.IsSet() {
		return field.Str()
	}
	return field.Written()
}

// Group returns the API group, which is empty for core kinds.
func (o *Object) Group() string { return GroupOf(o.APIVersion) }

// Type returns the object's group and kind in the form of TypeOf.
func (o *Object) Type() string {
	if o.Kindless != "" {
		return string(o.Kindless)
	}
	return TypeOf(o.Group(), o.Kind)
}

// Label names the object for people: Kind/namespace/name, without the parts that it lacks.
func (o *Object) Label() string {
	if instance := o.Instance(); instance != nil {
		return PartLabel(instance, o.Name)
	}
	name := o.Name
	if name == "" {
		name = o.Value.Get("metadata", "generateName").Str()
	}
	return Label(o.KindName(), o.Namespace, name)
}

// Scaled returns the label of the workload that o scales, or "" if o is no autoscaler.
func (o *Object) Scaled() string {
	if o.Kind != "HorizontalPodAutoscaler" && o.Kind != "ScaledObject" {
		return ""
	}
	ref := o.Value.Get("spec", "scaleTargetRef")
	kind := cmp.Or(ref.Get("kind").Str(), "Deployment")
	// An autoscaler also finds a kind that is written in lower case.
	for _, scalable := range []string{"CloneSet", "Deployment", "ReplicaSet", "ReplicationController", "Rollout", "StatefulSet"} {
		if kind == strings.ToLower(scalable) {
			kind = scalable
		}
	}
	return Label(kind, o.Namespace, ref.Get("name").Str())
}

// KindName is Kind, or what stands for it in a document that has none: Chart, KubectlVersion or Measurements.
func (o *Object) KindName() string {
	if _, kind, found := strings.Cut(string(o.Kindless), "/"); found {
		return kind
	}
	return o.Kind
}

// Label joins the parts that are not empty with slashes.
func Label(kind, namespace, name string) string {
	for _, part := range []string{namespace, name} {
		if part != "" {
			kind += "/" + part
		}
	}
	return kind
}

// WithoutHash removes what may be the suffix that kustomize gives to a generated object's name.
func WithoutHash(name string) string {
	const length = len("-0123456789")
	if cut := len(name) - length; cut > 0 && strings.LastIndex(name, "-") == cut {
		return name[:cut]
	}
	return name
}

// KustomizeGroup is the API group of kustomize's own files, which no cluster is sent.
const KustomizeGroup = "kustomize.config.k8s.io"

// CRDType is the Type of a CustomResourceDefinition.
const CRDType = "apiextensions.k8s.io/CustomResourceDefinition"

// IsAICR reports whether an API group is one of NVIDIA's AI Cluster Runtime.
func IsAICR(group string) bool { return group == "aicr.run" || group == "aicr.nvidia.com" }

// CozystackKind returns the kind of the Cozystack application that an object is labelled as, or "".
func CozystackKind(o *Object) string {
	labels := o.Value.Get("metadata", "labels")
	if labels.Get("apps.cozystack.io/application.group").Str() != "apps.cozystack.io" {
		return ""
	}
	return labels.Get("apps.cozystack.io/application.kind").Str()
}

// GroupOf returns the group of an apiVersion.
func GroupOf(apiVersion string) string {
	group, _, found := strings.Cut(apiVersion, "/")
	if !found {
		return ""
	}
	return group
}

// TypeOf names a kind whatever its version: "apps/Deployment", or "Pod" for the core group.
func TypeOf(group, kind string) string {
	if group == "" {
		return kind
	}
	return group + "/" + kind
}

// PendingPrefix starts the result of Pending.
const PendingPrefix = "<pending: "

// Pending returns the string that stands, in an expanded object, for a value that only a live cluster knows.
func Pending(source string) string { return PendingPrefix + source + ">" }

// IsPending reports whether s is, or holds, the result of Pending.
func IsPending(s string) bool { return strings.Contains(s, PendingPrefix) }

// PendingSource returns the argument of the first Pending in s, if there is one.
func PendingSource(s string) (string, bool) {
	_, rest, found := strings.Cut(s, PendingPrefix)
	source, _, _ := strings.Cut(rest, ">")
	return source, found
}

// FirstPending is PendingSource for the first pending string anywhere in the value.
func (v Value) FirstPending() (string, bool) { return PendingSource(v.packed) }

// HoldsPending reports whether some string in the value is pending.
func (v Value) HoldsPending() bool { return IsPending(v.packed) }

// IsPlaceholder reports whether s holds a ${VARIABLE} or an encrypted value, which the deployer replaces.
func IsPlaceholder(s string) bool {
	return !IsPending(s) && (strings.Contains(s, "${") || strings.HasPrefix(s, "ENC["))
}

// IsUnknown reports whether s holds something that the deployer or a cluster will replace.
func IsUnknown(s string) bool { return IsPlaceholder(s) || IsPending(s) }

package chart

import (
	"bytes"
	"fmt"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// cannotSee notes that the chart is given other values in the cluster than it is here.
func (r *release) cannotSee(at manifest.Field) {
	if r.unseen.Object == nil {
		r.unseen = at
	}
}

// noteEncrypted calls cannotSee if SOPS has encrypted some of a layer's values.
func (r *release) noteEncrypted(layer helm.Layer, at manifest.Field) {
	if bytes.Contains(layer.Text, []byte("ENC[AES256_GCM,")) {
		r.cannotSee(at)
	}
}

// withoutUnseen ends a sentence about a render, and returns the place for it.
func (r *release) withoutUnseen() (string, manifest.Location) {
	at := r.unseen.Locate()
	at.Excerpt = "" // A URL may hold a token.
	return fmt.Sprintf("without the values of its %s, which are encrypted or read by a plugin", r.unseen.Path[len(r.options.Path):]), at
}

func (r *release) gapOfValues() manifest.Gap {
	without, at := r.withoutUnseen()
	label, namespace := r.source.Application.Label(), argo.TextOf(r.destinationNamespace().Value)
	if manifest.IsPlaceholder(namespace) {
		namespace = ""
	}
	return manifest.Gap{
		Namespace: namespace, Reason: manifest.GapUnseenValues, Resource: label, Location: at, Digest: r.digest(),
		Message: label + " is rendered " + without,
	}
}

// excuse returns the obstacle of a render that may fail only for values which cannot be seen, or nil if all can.
func (r *release) excuse(cause string) *derive.Obstacle {
	if r.unseen.Object != nil {
		without, at := r.withoutUnseen()
		obstacle := argo.NotFollowed(r.at, fmt.Sprintf("its chart does not render %s: %s", without, cause))
		obstacle.Problem.Location = at
		return obstacle
	}
	if r.source.Application.LacksValues {
		return argo.NotFollowed(r.at, "its chart does not render, and some of its values are not known: "+cause)
	}
	return nil
}

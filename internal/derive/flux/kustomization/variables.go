package kustomization

import (
	"regexp"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// variables are those of one Kustomization.
// https://github.com/fluxcd/pkg/blob/kustomize/v1.39.0/kustomize/kustomize_varsub.go
type variables struct {
	defined map[string]toolkit.Setting
	// lacksConfigMap and lacksSecret say that a source of that kind is unseen.
	lacksConfigMap, lacksSecret bool
	// handedDown is what the Kustomization adds to its build, if its parent could not fill in all of that.
	handedDown manifest.Value
	// misnamed is the first whose name Flux refuses, if any.
	misnamed *toolkit.Setting
}

var variableName = regexp.MustCompile(`^[_A-Za-z][_A-Za-z0-9]*$`)

// variables reads the sources in order. dataOf finds the ConfigMap or Secret that an item of substituteFrom names.
func (r *reconciliation) variables(dataOf func(item manifest.Field) toolkit.Data) *variables {
	vars := &variables{defined: map[string]toolkit.Setting{}}
	if r.holdsUnknown() {
		vars.handedDown = r.spec.With(manifest.Path{"postBuild"}, manifest.Value{})
	}
	for item := range r.spec.Field("postBuild", "substituteFrom").Elements() {
		data := dataOf(item)
		switch {
		case !data.IsUnseen:
		case item.Get("kind").Text() == "Secret":
			vars.lacksSecret = true
		default:
			vars.lacksConfigMap = true
		}
		for _, setting := range data.Settings {
			vars.define(setting)
		}
	}
	inline := r.spec.Field("postBuild", "substitute")
	for name, value := range inline.Entries() {
		// The API server drops a null.
		if value.IsSet() {
			vars.define(toolkit.Setting{Key: name, Text: value.Text(), IsEncrypted: strings.HasPrefix(value.Text(), "ENC["), At: inline.Field(name)})
		}
	}
	return vars
}

func (vars *variables) define(setting toolkit.Setting) {
	setting.Text = strings.ReplaceAll(setting.Text, "\n", "")
	vars.defined[setting.Key] = setting
	if vars.misnamed == nil && !variableName.MatchString(setting.Key) && !manifest.IsPlaceholder(setting.Key) {
		vars.misnamed = &setting
	}
}

func (vars *variables) isEmpty() bool {
	return len(vars.defined) == 0 && !vars.lacksConfigMap && !vars.lacksSecret
}

// isUnknown reports whether a variable's value cannot be told. Secrets rarely hold sizes, so one that is unseen is taken not
// to override a default.
func (vars *variables) isUnknown(name string, hasDefault bool) bool {
	if setting, isDefined := vars.defined[name]; isDefined {
		return setting.IsEncrypted
	}
	return vars.lacksConfigMap || !hasDefault && (vars.lacksSecret || vars.handedDown.MayContain("${"+name+"}"))
}

// holdsUnknown reports whether the Kustomization's parent left an expression in it for want of a value.
func (r *reconciliation) holdsUnknown() bool {
	filled := substitutionOf(r.owner.Origin)
	return filled != nil && filled.hasUnknown
}

// invalidSubstitute returns the obstacle of a value under substitute for which the API server refuses the Kustomization.
func (r *reconciliation) invalidSubstitute() *derive.Obstacle {
	inline := r.spec.Field("postBuild", "substitute")
	for name, value := range inline.Entries() {
		if value.IsSet() && value.Kind() != manifest.String {
			obstacle := derive.Mistake(toolkit.RuleInvalidObject, inline.Field(name),
				"%s is refused: the variable %q is %s, and must be a string", r.owner.Label(), name, value.Kind())
			obstacle.Problem.Help = "Put the value in quotes."
			if filled := substitutionOf(r.owner.Origin); filled != nil && mayChange(filled.before.At(inline.Field(name).Path)) {
				obstacle.Problem.Help = `Its parent's substitution loses quotes. Write ${quote}${NAME}${quote}, and give the parent the variable quote: '"'.`
			}
			return obstacle
		}
	}
	return nil
}

// invalidName is the obstacle of a variable whose name Flux refuses.
func (r *reconciliation) invalidName(setting toolkit.Setting) *derive.Obstacle {
	obstacle := derive.Mistake(toolkit.RuleInvalidObject, setting.At, "%s cannot be built: Flux refuses %q as the name of a variable", r.owner.Label(), setting.Key)
	obstacle.Problem.Object = r.owner
	obstacle.Problem.Location = setting.At.Object.Origin.Locate(manifest.Spot{Path: setting.At.Path, Key: true})
	obstacle.Problem.Help = "Use only letters, digits and _, and start with no digit. Every key of a ConfigMap or Secret under substituteFrom is a variable."
	return obstacle
}

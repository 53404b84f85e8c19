package engine

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// Rendered returns the objects of a side whose target had Renders set. A nil side has none.
func (s *Side) Rendered() []Admitted {
	if s == nil {
		return nil
	}
	return s.run.admitted(s.edits)
}

// A BlindSpot is one reason why the rendered objects of a side may be missing or unfinished.
type BlindSpot struct {
	Scope Scope
	// Reason is that of a manifest.Gap, if there is one.
	Reason   string
	Message  string
	Location manifest.Location
	// Resource is the label of the object concerned, if there is one.
	Resource string
}

// Scope says which objects a BlindSpot may keep out of sight.
type Scope int

// The scopes.
const (
	// AnyObject is for a loss that cannot be narrowed down.
	AnyObject Scope = iota
	// ObjectsOfFile are those in the file of the location, and all that they deploy or create.
	ObjectsOfFile
	// DeployedObjects are those below the resource.
	DeployedObjects
	// CreatedObjects are those that kro creates.
	CreatedObjects
	// GeneratedSecrets are the Secrets of a plugin.
	GeneratedSecrets
	// NoObject is for what leaves objects unfinished, and takes none away.
	NoObject
)

// BlindSpots returns all that keeps the side from being rendered in full, whatever the levels and waivers. A nil side has none.
func (s *Side) BlindSpots() []BlindSpot {
	if s == nil {
		return nil
	}
	var spots []BlindSpot
	for _, p := range s.run.problems {
		if spot, isBlind := spotOfProblem(p); isBlind {
			spots = append(spots, spot)
		}
	}
	for _, gap := range s.run.target.Input.Gaps {
		spots = append(spots, spotOfGap(gap))
	}
	for _, f := range s.Report.Findings {
		if spot, isBlind := s.spotOfFinding(f); isBlind {
			spots = append(spots, spot)
		}
	}
	if concealer := manifest.Concealer(s.Report.Objects...); concealer != nil {
		for i := range spots {
			spots[i].Message = concealer.Replace(spots[i].Message)
		}
	}
	return spots
}

// Untried returns a BlindSpot for each object that deploys others, and that nothing tried to follow.
func (s *Side) Untried() []BlindSpot {
	var spots []BlindSpot
	inv := s.run.env.Inventory
	for _, typ := range inv.Types() {
		if !s.run.engine.library.matches([]string{"deployer"}, typ) {
			continue
		}
		for _, o := range inv.OfType(typ) {
			if isToFollow(o) && !o.Followed && !o.Tried {
				message := o.Label() + " is not followed, so what it deploys is not known"
				spots = append(spots, BlindSpot{DeployedObjects, manifest.GapNotFollowed, message, o.Origin.Start(), o.Label()})
			}
		}
	}
	return spots
}

func spotOfProblem(p manifest.Problem) (BlindSpot, bool) {
	spot := BlindSpot{Reason: gapOfLoss(p).Reason, Message: p.Message, Location: p.Location}
	if p.Owner != nil {
		spot.Resource = p.Owner.Label()
	}
	isOfFile := slices.Contains([]string{
		document.RuleParseError, document.RuleUnreadable, document.RuleNotAManifest, document.RuleDroppedContent, manifest.RuleNotAudited,
	}, p.Rule)
	switch {
	// An object whose namespace is a placeholder is rendered as it stands.
	case p.Rule == "input/unresolved-value", !p.Lost && !isOfFile:
		return spot, false
	case isOfFile && p.Rule != document.RuleUnreadable:
		spot.Scope = ObjectsOfFile
	case p.Owner != nil && p.Owner.APIVersion == "":
		spot.Scope = DeployedObjects
	}
	return spot, true
}

func spotOfGap(gap manifest.Gap) BlindSpot {
	spot := BlindSpot{Reason: gap.Reason, Message: gap.Message, Location: gap.Location, Resource: gap.Resource}
	switch {
	case gap.Reason == manifest.GapSecrets:
		spot.Scope = GeneratedSecrets
		spot.Message = strings.Replace(gap.Message, "not counted", "not known", 1)
	case gap.Resource != "":
		spot.Scope = DeployedObjects
	}
	return spot
}

// spotOfFinding takes the errors of expansion and injection.
func (s *Side) spotOfFinding(f finding.Finding) (BlindSpot, bool) {
	area, _, _ := strings.Cut(f.Rule, "/")
	hides := s.run.engine.rules[f.Rule].Hides
	if f.Level != finding.Error || hides == "" || !slices.Contains([]string{"engine", "graph", "injector", "sidecar"}, area) {
		return BlindSpot{}, false
	}
	spot := BlindSpot{Scope: NoObject, Message: f.Message, Location: f.Location}
	if hides == finding.HidesYield {
		spot.Scope = CreatedObjects
	}
	if f.Resource != nil {
		spot.Resource = f.Resource.String()
	}
	return spot, true
}

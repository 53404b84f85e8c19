package manifest

import (
	"cmp"
	"fmt"
)

// RuleNoObjects is the rule for a run or a snapshot in which no object was read.
const RuleNoObjects = "input/no-objects"

// RuleNotAudited is the rule for what was found and not read, or read and not understood.
const RuleNotAudited = "input/not-audited"

// RuleNotFetched is the rule for a remote that is not at hand.
const RuleNotFetched = "source/not-fetched"

// Input is everything that was read for one target, which is one cluster.
type Input struct {
	// Objects are in input order, lists flattened, duplicates still present.
	Objects  []*Object
	Problems []Problem
	// Gaps are what stays unknown although nothing is wrong. A problem that is Lost needs none.
	Gaps []Gap
	// Borrowed are limits that were read for another target, and that hold in this one too.
	Borrowed []*Object
	// Beside is nil, except in one of several targets that may go to one cluster.
	Beside Beside
	// Implied are the objects that are so marked. They were not read, and are no part of Objects.
	Implied []*Object
	// Owners are all the objects of an Argo CD that deploys to the cluster, on whichever cluster they are. OwnersAway count
	// with this target, since theirs is not audited. Neither are part of Objects.
	Owners, OwnersAway []*Object
	Skipped            []Skip
	// Unbuilt holds the report paths of the loose files below a kustomization's directory.
	Unbuilt []string
	// Files counts the files read.
	Files int
	// HasList says that a list was read, so that having no objects is an answer and not the lack of one.
	HasList bool
	// First is the report path of the first input, where a run that read nothing is reported.
	First string
	// MayBeEmpty says that having no objects is no mistake in the paths: this is one of several clusters that a walk
	// found, or its releases are in a helmfile.
	MayBeEmpty bool
}

// Beside is what the other targets have that may go to a target's cluster.
type Beside interface {
	// Has takes the empty name for one with a placeholder.
	Has(Identity) bool
	// Types returns, sorted, those of the objects in a namespace, or for the empty one of all objects.
	Types(namespace string) []string
	// Gaps returns, sorted, the reasons why they may have more.
	Gaps() []string
}

// Append adds what other holds after what in holds.
func (in *Input) Append(other Input) {
	in.Objects = append(in.Objects, other.Objects...)
	in.Borrowed = append(in.Borrowed, other.Borrowed...)
	if other.Beside != nil {
		in.Beside = other.Beside
	}
	in.Implied = append(in.Implied, other.Implied...)
	in.Owners = append(in.Owners, other.Owners...)
	in.OwnersAway = append(in.OwnersAway, other.OwnersAway...)
	in.Problems = append(in.Problems, other.Problems...)
	in.Gaps = append(in.Gaps, other.Gaps...)
	in.Skipped = append(in.Skipped, other.Skipped...)
	in.Unbuilt = append(in.Unbuilt, other.Unbuilt...)
	in.MayBeEmpty = in.MayBeEmpty || other.MayBeEmpty
	in.Files += other.Files
	in.HasList = in.HasList || other.HasList
	in.First = cmp.Or(in.First, other.First)
}

// NoObjects returns the problem of an input that holds none.
func (in *Input) NoObjects() Problem {
	return Problem{
		Rule:     RuleNoObjects,
		Message:  fmt.Sprintf("no Kubernetes object was read (files read: %d, files and documents skipped: %d)", in.Files, len(in.Skipped)),
		Location: Location{File: cmp.Or(in.First, "."), Line: 1},
	}
}

// Problem is something wrong that Go code found before any policy ran. Its rule's metadata gives it a level.
type Problem struct {
	// Rule is the id of the rule that reports it, such as input/parse-error.
	Rule    string
	Message string
	// Help replaces the rule's general remedy.
	Help     string
	Location Location
	Related  []Related
	// Object is the object concerned, if there is one.
	Object *Object
	// Owner is the object that was being followed, if one was.
	Owner *Object
	// Subject tells apart the problems of one rule in one object or file. It holds no line number.
	Subject string
	// Lost says that objects may be missing because of this, so that no sum of the target is complete.
	Lost bool
	// GapReason, if set, says more about what is lost than that it could not be read.
	GapReason string
	// HidesLimit says that a quota is among what is lost.
	HidesLimit bool
	// HidesNoNode says that no Node can be among what is lost. A check of every Node can then still pass.
	HidesNoNode bool
	// Digest stands for the text that was not audited because of this, so that a comparison notices an edit to it.
	Digest string
}

// SkipUnparsed is the reason of a Skip for a file that is broken, and shows no sign of being a manifest.
const SkipUnparsed = "cannot be parsed, and lacks apiVersion or kind"

// Skip is a file or document that was passed over on purpose.
type Skip struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
}

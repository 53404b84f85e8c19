package differential

import (
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/scenario"
)

const (
	invalidPolicy    = "quota/invalid-policy"
	invalidResources = "quota/invalid-resources"
	invalidMetadata  = "input/invalid-metadata"
	limitRange       = "quota/limit-range"
	mustSpecify      = "quota/must-specify"
	exceeded         = "quota/exceeded"
	ineffectiveKey   = "quota/ineffective-key"
)

var (
	clusterBreach = regexp.MustCompile(`(min|max)imum (\S+) usage per (\w+)|([^\s[]+) max limit to request ratio per (\w+)`)
	auditBreach   = regexp.MustCompile(` per (\w+)$`)
	clusterLack   = regexp.MustCompile(`(\S+) for: ([\w,]+)`)
	clusterField  = regexp.MustCompile(`\.(image:|accessModes|strategy|updateStrategy|scaleTargetRef)|metadata\.name:`)
	clusterExcess = regexp.MustCompile(`exceeded quota: (\S+), requested: (\S+),`)
)

// ruleFor names the rule that predicts an answer of the API server: "" for none, and the answer itself if it is unforeseen.
func ruleFor(o *scenario.Object, answer error) string {
	refused, ok := errors.AsType[*refusal](answer)
	switch {
	case answer == nil:
		return ""
	case ok && (refused.Code == http.StatusBadRequest || refused.Code == http.StatusUnprocessableEntity):
		if o.Kind == "LimitRange" || o.Kind == "ResourceQuota" {
			return invalidPolicy
		}
		return invalidResources
	case clusterBreach.MatchString(answer.Error()):
		return limitRange
	case strings.Contains(answer.Error(), "must specify"):
		return mustSpecify
	case clusterExcess.MatchString(answer.Error()):
		return exceeded
	default:
		return answer.Error()
	}
}

func findingsOn(o *scenario.Object, report *finding.Report, rules ...string) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(report.Findings), func(f finding.Finding) bool {
		return !slices.Contains(rules, f.Rule) || f.Resource == nil || f.Resource.Kind != o.Kind || f.Resource.Name != o.Name
	})
}

func messages(findings []finding.Finding) (texts []string) {
	for _, f := range findings {
		texts = append(texts, f.Message)
	}
	return texts
}

// compareAdmission compares validation and the LimitRanges' verdict on an object and its parts, and reports whether
// the cluster takes them all.
func (t *trial) compareAdmission(o *scenario.Object, report *finding.Report, answers ...error) bool {
	answer := errors.Join(answers...)
	var cluster, audit string
	for _, each := range answers {
		// What is not valid never gets as far as a LimitRange.
		if rule := ruleFor(o, each); rule != "" && (cluster == "" || cluster == limitRange) {
			cluster = rule
		}
	}
	if cluster == limitRange && o.Idle {
		cluster = ""
	}
	findings := findingsOn(o, report, invalidPolicy, invalidResources, invalidMetadata, limitRange)
	for _, f := range findings {
		if audit == "" || audit == limitRange {
			audit = f.Rule
		}
	}
	// The cluster's answer is the same for a name as for any other field that is not valid.
	if audit == invalidMetadata {
		audit = invalidResources
	}
	switch {
	case cluster != audit:
		t.mismatch("%s: the cluster says %v\n\taudit says %q\n\t%s", o, answer, messages(findings), scenario.Text([]*scenario.Object{o})[4:])
	case cluster == limitRange:
		t.compareBreaches(o, answer.Error(), findings)
	}
	if cluster != "" {
		t.tally["refusals: "+cluster]++
		for _, field := range clusterField.FindAllString(answer.Error(), 1) {
			t.tally["refusals at: "+strings.Trim(field, ".:")]++
		}
	} else if answer == nil {
		t.tally["admitted: "+o.Kind]++
	}
	return answer == nil
}

// compareBreaches compares which bounds are broken. The cluster stops at the first LimitRange that objects, so beside
// a second one audit may name more.
func (t *trial) compareBreaches(o *scenario.Object, answer string, findings []finding.Finding) {
	cluster, audit := map[string]bool{}, map[string]bool{}
	for _, m := range clusterBreach.FindAllStringSubmatch(answer, -1) {
		if m[1] == "" {
			m = []string{"", "maxLimitRequestRatio", m[4], m[5]}
		}
		cluster[strings.Join(m[1:4], " ")] = true
	}
	for _, f := range findings {
		_, bound, _ := strings.Cut(f.Subject, " ")
		audit[bound+" "+auditBreach.FindStringSubmatch(f.Message)[1]] = true
	}
	if !covers(audit, cluster) || len(t.LimitRanges) == 1 && !covers(cluster, audit) {
		t.mismatch("%s breaks other bounds: the cluster says %s\n\taudit says %q", o, answer, messages(findings))
	}
}

func covers(all, part map[string]bool) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(part)), func(key string) bool { return !all[key] })
}

// canonical spells out the quota keys that have an alias.
func canonical(key string) string {
	switch name := strings.TrimPrefix(key, "count/"); name {
	case "cpu", "memory", "ephemeral-storage", "hugepages-2Mi":
		return "requests." + key
	case "services", "secrets", "persistentvolumeclaims":
		return name
	default:
		return key
	}
}

// compareMustSpecify asks for one more pod of a workload. Admission looks for missing values before it looks at sums.
func (t *trial) compareMustSpecify(o *scenario.Object, report *finding.Report) {
	answer, findings := t.tryPod(o), findingsOn(o, report, mustSpecify)
	refused := ruleFor(o, answer) == mustSpecify && !o.Idle
	agree := refused == (len(findings) > 0)
	if refused {
		t.tally["refusals: "+mustSpecify]++
		for _, m := range clusterLack.FindAllStringSubmatch(answer.Error(), -1) {
			for container := range strings.SplitSeq(m[2], ",") {
				agree = agree && slices.ContainsFunc(findings, func(f finding.Finding) bool {
					return f.Subject == container && strings.Contains(f.Message, canonical(m[1]))
				})
			}
		}
	}
	if !agree {
		t.mismatch("a pod of %s: the cluster says %v\n\taudit says %q", o, answer, messages(findings))
	}
}

// compareLatecomers offers the full namespace one more object. The cluster must refuse it exactly when audit, given
// that object too, reports a quota as exceeded in a key that the object adds to.
func (t *trial) compareLatecomers(present []*scenario.Object) error {
	before, err := t.audit(present)
	if err != nil {
		return err
	}
	for _, o := range t.Latecomers {
		after, err := t.audit(present, []*scenario.Object{o})
		if err != nil {
			return err
		}
		answer := t.try(o)
		rule := ruleFor(o, answer)
		if rule != "" && rule != exceeded {
			if len(findingsOn(o, after, rule)) == 0 {
				t.mismatch("latecomer %s: the cluster says %v, and audit does not\n\t%s", o, answer, scenario.Text([]*scenario.Object{o})[4:])
			}
			t.tally["refusals: "+rule]++
			continue
		}
		audit := worsened(before, after)
		agree := len(audit) == 0
		if rule == exceeded {
			t.tally["refusals: "+exceeded]++
			m, cluster := clusterExcess.FindStringSubmatch(answer.Error()), map[string]bool{}
			for pair := range strings.SplitSeq(m[2], ",") {
				key, _, _ := strings.Cut(pair, "=")
				cluster[canonical(key)] = true
			}
			agree = maps.Equal(cluster, audit[m[1]])
		} else {
			t.tally["admitted: latecomers"]++
		}
		if !agree || len(findingsOn(o, after, invalidResources, limitRange, mustSpecify)) > 0 {
			t.mismatch("latecomer %s: the cluster says %v\n\taudit says %v %q\n\t%s", o, answer, audit,
				messages(findingsOn(o, after, invalidResources, limitRange, mustSpecify)), scenario.Text([]*scenario.Object{o})[4:])
		}
	}
	return nil
}

// worsened returns, by quota, the keys that are exceeded anew or by more.
func worsened(before, after *finding.Report) map[string]map[string]bool {
	keys := map[string]map[string]bool{}
	for _, f := range after.Findings {
		// A Service's endpoints are charged when their controller creates them, not when the Service is admitted.
		if f.Rule != exceeded || strings.HasPrefix(f.Overrun.Key, "count/endpoint") {
			continue
		}
		if !slices.ContainsFunc(before.Findings, func(old finding.Finding) bool { return old.ID == f.ID && old.Overrun.Used == f.Overrun.Used }) {
			if keys[f.Resource.Name] == nil {
				keys[f.Resource.Name] = map[string]bool{}
			}
			keys[f.Resource.Name][f.Overrun.Key] = true
		}
	}
	return keys
}

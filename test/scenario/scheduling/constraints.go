package scheduling

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// relate gives a workload pod affinity, anti-affinity or spread constraints, and sometimes more than one of these.
func (d dice) relate(w *Workload) {
	spec := &w.Template.Spec
	if spec.Affinity == nil {
		spec.Affinity = &corev1.Affinity{}
	}
	own := labels.Set{"app": w.Name}
	for range pick(d, 1, 1, 1, 2) {
		switch d.IntN(12) {
		case 0, 1:
			terms := d.terms(w, pick(d, own, d.otherApp()))
			spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
		case 2, 3, 4, 5:
			terms := d.terms(w, pick(d, own, own, own, d.otherApp()))
			spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
		default:
			spec.TopologySpreadConstraints = d.spreads(own)
		}
	}
}

func (d dice) otherApp() labels.Set {
	if d.percent(20) {
		return labels.Set{"app": "legacy"}
	}
	return labels.Set{"app": pick(d, d.Workloads...).Name}
}

// selector mostly selects the usual labels, and otherwise more, all or nothing.
func (d dice) selector(usual labels.Set) *metav1.LabelSelector {
	if d.percent(68) {
		return &metav1.LabelSelector{MatchLabels: usual}
	}
	return pick(d,
		nil,
		&metav1.LabelSelector{},
		&metav1.LabelSelector{MatchLabels: labels.Set{"tier": "web"}},
		&metav1.LabelSelector{MatchLabels: labels.Set{"tier": "db"}},
		expression("app", metav1.LabelSelectorOpIn, "app0", "app1"),
		expression("app", metav1.LabelSelectorOpNotIn, "app0", "legacy"),
		expression("tier", metav1.LabelSelectorOpExists),
	)
}

func expression(key string, operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: key, Operator: operator, Values: values}}}
}

func (d dice) labelKeys(selector *metav1.LabelSelector) []string {
	if selector == nil || !d.percent(25) {
		return nil
	}
	return []string{pick(d, "version", appsv1.DefaultDeploymentUniqueLabelKey)}
}

func (d dice) terms(w *Workload, usual labels.Set) []corev1.PodAffinityTerm {
	terms := []corev1.PodAffinityTerm{d.term(w, usual)}
	if d.percent(20) {
		terms = append(terms, d.term(w, pick(d, usual, d.otherApp())))
	}
	return terms
}

func (d dice) term(w *Workload, usual labels.Set) corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{LabelSelector: d.selector(usual), TopologyKey: pick(d, host, host, host, zone, zone, rack)}
	if d.percent(75) {
		term.MatchLabelKeys = d.labelKeys(term.LabelSelector)
	} else {
		term.MismatchLabelKeys = d.labelKeys(term.LabelSelector)
	}
	if d.percent(15) {
		term.Namespaces = pick(d, []string{"shop"}, []string{"ops"}, []string{"shop", "ops"})
	}
	if d.percent(25) {
		term.NamespaceSelector = pick(d,
			&metav1.LabelSelector{},
			expression(corev1.LabelMetadataName, metav1.LabelSelectorOpIn, pick(d, w.Namespace, "ops")),
			expression("team", metav1.LabelSelectorOpIn, pick(d, w.Namespace, "ops")),
			expression("team", metav1.LabelSelectorOpNotIn, pick(d, "shop", "ops")),
		)
	}
	return term
}

func (d dice) spreads(own labels.Set) []corev1.TopologySpreadConstraint {
	var constraints []corev1.TopologySpreadConstraint
	for _, key := range pick(d, []string{host}, []string{host}, []string{zone}, []string{zone}, []string{rack}, []string{zone, host}, []string{host, rack}) {
		c := corev1.TopologySpreadConstraint{
			TopologyKey: key, MaxSkew: pick[int32](d, 1, 1, 1, 2), LabelSelector: d.selector(own), WhenUnsatisfiable: corev1.DoNotSchedule,
			NodeAffinityPolicy: d.inclusionPolicy(), NodeTaintsPolicy: d.inclusionPolicy(),
		}
		c.MatchLabelKeys = d.labelKeys(c.LabelSelector)
		switch {
		case d.percent(25):
			c.MinDomains = new(pick[int32](d, 2, 3, 4))
		case d.percent(8):
			c.WhenUnsatisfiable = corev1.ScheduleAnyway
		}
		constraints = append(constraints, c)
	}
	return constraints
}

func (d dice) inclusionPolicy() *corev1.NodeInclusionPolicy {
	return pick(d, nil, nil, new(corev1.NodeInclusionPolicyHonor), new(corev1.NodeInclusionPolicyIgnore))
}

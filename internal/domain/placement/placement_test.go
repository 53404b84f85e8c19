package placement

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/manifest"
)

type object = map[string]any

func valueOf(t testing.TB, x any) manifest.Value {
	t.Helper()
	v, err := manifest.ValueOf(x)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func poolOf(nodes, cpu int, zones ...string) Pool {
	allocatable := corev1.ResourceList{corev1.ResourceCPU: *resource.NewQuantity(int64(cpu), resource.DecimalSI)}
	return Pool{Name: "general", Min: nodes, Max: nodes, Allocatable: allocatable, Zones: zones}
}

// sample is a workload whose constraints select only its own pods.
type sample struct {
	pods, cpu         int
	apartBy, spreadBy string
	maxSkew           int
}

func (w sample) workload(t testing.TB, id int) *Workload {
	name := fmt.Sprint("w", id)
	term := func(key string) object {
		return object{"labelSelector": object{"matchLabels": object{"app": name}}, "topologyKey": key}
	}
	spec := object{}
	if w.apartBy != "" {
		spec["affinity"] = object{"podAntiAffinity": object{requiredTerms: []any{term(w.apartBy)}}}
	}
	if w.spreadBy != "" {
		constraint := term(w.spreadBy)
		maps.Copy(constraint, object{"maxSkew": int64(w.maxSkew), "whenUnsatisfiable": "DoNotSchedule"})
		spec["topologySpreadConstraints"] = []any{constraint}
	}
	requests := valueOf(t, object{"cpu": fmt.Sprint(w.cpu)})
	return &Workload{
		ID: id, Name: name, Class: Steady, Pods: int64(w.pods), IsManifest: true, Labels: valueOf(t, object{"app": name}),
		Template: NewTemplate(valueOf(t, spec), manifest.Value{}, manifest.Value{}), Requests: requests, Certain: requests,
	}
}

func randomSample(r *rand.Rand) sample {
	keys := []string{"", "", corev1.LabelHostname, corev1.LabelTopologyZone}
	return sample{pods: 1 + r.IntN(4), cpu: 1 + r.IntN(3), apartBy: keys[r.IntN(4)], spreadBy: keys[r.IntN(4)], maxSkew: 1 + r.IntN(2)}
}

// outcome is what the policies would ask of a scene, in their order.
type outcome struct {
	shortfalls []Shortfall
	groups     []Group
	packing    Packing
}

func judge(t *testing.T, pools []Pool, samples []sample) (*Cluster, outcome) {
	t.Helper()
	var (
		workloads []*Workload
		questions []Question
		out       outcome
	)
	undecided := map[int]bool{}
	for id, w := range samples {
		workloads, questions = append(workloads, w.workload(t, id)), append(questions, Question{Workload: id, Pods: int64(w.pods)})
		undecided[id] = true
	}
	ids := func() (list []int) {
		for id := range undecided {
			list = append(list, id)
		}
		return list
	}
	c := NewCluster(nil, pools)
	s, err := NewScene(c, workloads, nil)
	must(t, err)
	out.shortfalls, err = s.Bounds(questions)
	must(t, err)
	for _, proof := range out.shortfalls {
		delete(undecided, proof.Workload)
	}
	out.groups, err = s.Groups(ids())
	must(t, err)
	for _, g := range out.groups {
		for _, member := range g.Members {
			delete(undecided, member.Workload)
		}
	}
	out.packing, err = s.Pack(ids())
	must(t, err)
	return c, out
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// allows reports whether a workload's constraints hold with so many of its pods on each node. Any order that the scheduler
// could take ends in such a state, as each constraint here selects only the workload's own pods.
func (w sample) allows(nodes []*corev1.Node, pods []int) bool {
	byDomain := func(key string) (least, most int) {
		counts := map[string]int{}
		for i, n := range nodes {
			counts[n.Labels[key]] += pods[i]
		}
		least = math.MaxInt
		for _, n := range counts {
			least, most = min(least, n), max(most, n)
		}
		return least, most
	}
	if _, most := byDomain(w.apartBy); w.apartBy != "" && most > 1 {
		return false
	}
	least, most := byDomain(w.spreadBy)
	return w.spreadBy == "" || most-least <= w.maxSkew
}

// canPlace tries every assignment.
func canPlace(nodes []*corev1.Node, free []int, samples []sample) bool {
	if len(samples) == 0 {
		return true
	}
	w, pods := samples[0], make([]int, len(nodes))
	var try func(node, left int) bool
	try = func(node, left int) bool {
		if node == len(nodes) {
			return left == 0 && w.allows(nodes, pods) && canPlace(nodes, free, samples[1:])
		}
		for n := min(left, free[node]/w.cpu); n >= 0; n-- {
			pods[node], free[node] = n, free[node]-n*w.cpu
			found := try(node+1, left-n)
			free[node] += n * w.cpu
			if found {
				return true
			}
		}
		return false
	}
	return try(0, w.pods)
}

func randomCase(r *rand.Rand) ([]Pool, []sample) {
	zones := []string{"a", "b", "c"}
	pools := []Pool{poolOf(1+r.IntN(3), 2+r.IntN(4), zones[:1+r.IntN(3)]...), poolOf(r.IntN(2), 1+r.IntN(3), zones[r.IntN(3)])}
	pools[1].Name = "small"
	samples := make([]sample, 1+r.IntN(3))
	for i := range samples {
		samples[i] = randomSample(r)
	}
	return pools, samples
}

func TestNoAssignmentContradictsAVerdict(t *testing.T) {
	r, met := rand.New(rand.NewPCG(1, 1)), map[string]int{}
	for range 1500 {
		pools, samples := randomCase(r)
		c, out := judge(t, pools, samples)
		nodes := c.nodes[:c.Size()]
		free := make([]int, len(nodes))
		for i, n := range nodes {
			free[i] = int(n.Status.Allocatable.Cpu().Value())
		}
		for _, proof := range out.shortfalls {
			met[string(proof.Reason)]++
			oneMore := samples[proof.Workload]
			oneMore.pods = int(proof.Most) + 1
			if canPlace(nodes, free, []sample{oneMore}) {
				t.Errorf("%+v holds %+v, against %+v", pools, oneMore, proof)
			}
		}
		for _, g := range out.groups {
			met[fmt.Sprint("group by size ", !g.Size.IsZero())]++
			var members []sample
			for _, member := range g.Members {
				members = append(members, samples[member.Workload])
			}
			if canPlace(nodes, free, members) {
				t.Errorf("%+v holds the group %+v", pools, members)
			}
		}
		for _, placed := range out.packing.Placed {
			met["fits"]++
			w, pods, total := samples[placed.Workload], make([]int, len(nodes)), 0
			isOver := false
			for i, n := range nodes {
				pods[i] = int(placed.Nodes[n.Name])
				total, free[i] = total+pods[i], free[i]-pods[i]*w.cpu
				isOver = isOver || free[i] < 0
			}
			if isOver || total != w.pods || !w.allows(nodes, pods) {
				t.Errorf("%v is no witness for %+v on %+v", placed.Nodes, w, pools)
			}
		}
	}
	if len(met) != 6 {
		t.Errorf("the cases gave only %v", met)
	}
}

func TestAGrowthIsTheLeastCountThatPasses(t *testing.T) {
	r, met := rand.New(rand.NewPCG(2, 2)), 0
	for range 1000 {
		pools, samples := randomCase(r)
		pools = pools[:1]
		_, out := judge(t, pools, samples)
		var growth *Growth
		switch {
		case len(samples) == 1 && len(out.shortfalls) == 1:
			growth = out.shortfalls[0].Growth
		case len(out.shortfalls) == 0 && len(out.groups) > 0:
			growth = out.groups[0].Growth
		}
		if growth == nil {
			continue
		}
		met++
		for _, nodes := range []int{growth.To - 1, growth.To} {
			pools[0].Min, pools[0].Max = nodes, nodes
			if _, out := judge(t, pools, samples); (len(out.shortfalls)+len(out.groups) == 0) != (nodes == growth.To) {
				t.Errorf("%+v was advised for %+v, and %+v gives %+v", growth, samples, pools, out)
			}
		}
	}
	if met < 100 {
		t.Errorf("only %d cases had a growth", met)
	}
}

func TestAGrowthFarBeyondThePool(t *testing.T) {
	_, out := judge(t, []Pool{poolOf(3, 4)}, []sample{{pods: 50001, cpu: 1}})
	if got := out.shortfalls[0].Growth; got == nil || got.To != 12501 {
		t.Errorf("got %+v", got)
	}
	_, out = judge(t, []Pool{poolOf(3, 4)}, []sample{{pods: math.MaxInt32, cpu: 1}})
	if got := out.shortfalls[0].Growth; got != nil {
		t.Errorf("got %+v, which a target may not declare", got)
	}
}

func TestSumsThatOverflowProveNothingFalse(t *testing.T) {
	pool := poolOf(2, 1_000_000_000_000_000)
	pool.Allocatable[corev1.ResourcePods] = resource.MustParse("1P")
	_, out := judge(t, []Pool{pool}, []sample{{pods: math.MaxInt32, cpu: 1_000_000_000_000}, {pods: 1, cpu: math.MaxInt64}, {pods: 5, cpu: 1}})
	if len(out.shortfalls) != 2 || out.shortfalls[0].Most != 2000 || out.shortfalls[1].Most != 0 || len(out.packing.Placed) != 1 {
		t.Errorf("got %+v", out)
	}
}

func TestThePackerStopsAtItsBudget(t *testing.T) {
	pool := poolOf(2, 1)
	pool.Allocatable[corev1.ResourcePods] = resource.MustParse("1P")
	endless := sample{pods: math.MaxInt32, spreadBy: corev1.LabelHostname, maxSkew: 1}
	if _, out := judge(t, []Pool{pool}, []sample{endless}); len(out.shortfalls)+len(out.packing.Placed) != 0 {
		t.Errorf("got %+v", out)
	}
}

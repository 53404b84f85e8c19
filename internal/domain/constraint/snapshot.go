package constraint

import (
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// Snapshot is what is known of one cluster: an AICR snapshot, or kubectl's Nodes and version. It is safe for
// concurrent use.
type Snapshot struct {
	// Name tells the snapshots of a target apart.
	Name string
	// Object is the snapshot's own object, or the first that went into it.
	Object int
	// Kubectl says that the snapshot was put together from kubectl's output.
	Kubectl bool
	Faults  []Fault

	measurements map[string]*measurement
	// malformed says that a measurement may be missing because it could not be read.
	malformed bool
	// nodes are sorted by name. Only a kubectl snapshot has them.
	nodes []node
	// paged is set if the nodes are one page of a longer list.
	paged *manifest.Ref

	lookups once.Map[question, Lookup]
	labels  once.Map[*subtype, *labelIndex]
}

// Reading is what a path gives, on Count nodes of a kubectl snapshot or else once.
type Reading struct {
	// Value is empty if there is a Problem.
	Value   string   `json:"value"`
	Problem *Problem `json:"problem,omitempty"`
	// Node is the first by name of the nodes that read so. It is empty for a reading of the whole cluster.
	Node string `json:"node,omitempty"`
	// Nodes are all of them, sorted. Only ReadLabel gives them.
	Nodes []string      `json:"nodes,omitempty"`
	Count int           `json:"count"`
	At    *manifest.Ref `json:"at,omitempty"`
}

// Lookup is the answer to a path.
type Lookup struct {
	// Readings has one entry, or one for each distinct answer among the nodes, in the order of their Node.
	Readings []Reading `json:"readings"`
	// Partial is set when there are more nodes than those that were read.
	Partial *Problem `json:"partial,omitempty"`
}

type question struct {
	path     string
	gpuNodes bool
}

// SnapshotTypes lists the types of object that Snapshots reads.
func SnapshotTypes() []string {
	return append(aicrTypes("Snapshot"), string(manifest.Measurements), "Node", string(manifest.KubectlVersion))
}

// Snapshots returns the AICR snapshots among objects, which are of the SnapshotTypes and in input order. Without any,
// the Nodes and the output of kubectl version form one.
func Snapshots(objects []*manifest.Object) []*Snapshot {
	recorded := slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool {
		return o.Kind == "Node" || o.Kindless == manifest.KubectlVersion
	})
	if len(recorded) == 0 && len(objects) > 0 {
		return []*Snapshot{fromKubectl(objects)}
	}
	inFile, seen := map[string]int{}, map[string]int{}
	for _, object := range recorded {
		inFile[object.Origin.Start().File]++
	}
	snapshots := make([]*Snapshot, len(recorded))
	for i, object := range recorded {
		file := object.Origin.Start().File
		snapshots[i] = fromAICR(object)
		snapshots[i].Name = file
		if seen[file]++; inFile[file] > 1 {
			snapshots[i].Name = fmt.Sprintf("%s#%d", file, seen[file])
		}
	}
	return snapshots
}

// Read looks up a path. In a kubectl snapshot K8s.node and OS are read from every node; with gpuNodes, from those that
// have a GPU label, if any do.
func (s *Snapshot) Read(name string, gpuNodes bool) Lookup {
	return s.lookups.Get(question{name, gpuNodes}, func() Lookup {
		path, err := ParsePath(name)
		if err != nil {
			problem := problemf(BadQuestion, nil, "%s is not a path: %v", quote(name), err)
			return Lookup{Readings: []Reading{{Problem: problem, Count: 1}}}
		}
		perNode := path.Type == "OS" || path.Type == "K8s" && path.Subtype == "node"
		var lookup Lookup
		if perNode && len(s.nodes) > 0 {
			lookup.Readings = readNodes(s.subjects(gpuNodes), path)
		} else {
			lookup.Readings = []Reading{s.read(path)}
		}
		if perNode || path.Type == "NodeTopology" {
			lookup.Partial = s.partial()
		}
		return lookup
	})
}

func (s *Snapshot) partial() *Problem {
	if s.paged == nil {
		return nil
	}
	return problemf(TruncatedNodes, s.paged, "the list of Nodes has metadata.continue set, so it is one page of several")
}

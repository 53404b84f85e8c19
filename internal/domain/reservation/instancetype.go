package reservation

import (
	"fmt"
	"math"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/manifest"
)

// The keys that an instance type can reserve.
const (
	keyCPU           = "cpu"
	keyDedicatedCPU  = "dedicated-cpu"
	keyMemory        = "memory"
	keyOvercommitted = "overcommitted-memory"
	hugepages        = "hugepages-"
)

// evenParity makes KubeVirt add a core where the emulator thread leaves an odd number, whatever its value.
const evenParity = "alpha.kubevirt.io/EmulatorThreadCompleteToEvenParity"

// ClassifyInstanceType returns the one cpu key and the one memory key that the spec of a KubeVirt instance type
// reserves, or else why it cannot be told.
func ClassifyInstanceType(spec manifest.Value) (Amounts, []Problem) {
	c := classifier{spec: spec}
	cpuKey, cores := c.cpu()
	amounts := Amounts{cpuKey: *resource.NewQuantity(cores, resource.DecimalSI), c.memoryKey(): c.memory()}
	if len(c.problems) > 0 {
		return nil, c.problems
	}
	return amounts, nil
}

type classifier struct {
	spec     manifest.Value
	problems []Problem
}

func (c *classifier) cpu() (key string, cores int64) {
	cpu := c.spec.Get("cpu")
	cores = c.count(manifest.Path{"cpu", "guest"}, 1)
	if !cpu.Get("dedicatedCPUPlacement").IsTrue() {
		return keyCPU, cores
	}
	if cpu.Get("isolateEmulatorThread").IsTrue() {
		cores++
		if c.spec.Get("annotations", evenParity).Kind() != manifest.Absent {
			cores += cores % 2
		}
	}
	if c.spec.Get("ioThreadsPolicy").Str() == "supplementalPool" {
		cores += c.count(manifest.Path{"ioThreads", "supplementalPoolThreadCount"}, 0)
	}
	return keyDedicatedCPU, cores
}

// count reads a field that KubeVirt keeps in a uint32.
func (c *classifier) count(path manifest.Path, least int64) int64 {
	n, ok := wholeNumber(c.spec.At(path))
	if !ok || n < least || n > math.MaxUint32 {
		c.refuse(path, fmt.Sprintf("a whole number from %d to %d", least, uint32(math.MaxUint32)))
	}
	return n
}

func (c *classifier) memoryKey() string {
	pagePath, percentPath := manifest.Path{"memory", "hugepages", "pageSize"}, manifest.Path{"memory", "overcommitPercent"}
	page := c.spec.At(pagePath)
	percent, whole := wholeNumber(c.spec.At(percentPath))
	switch {
	case !whole && c.spec.At(percentPath).IsSet():
		c.refuse(percentPath, "a whole number")
	case page.IsSet() && page.Str() == "":
		c.refuse(pagePath, "a page size such as 2Mi")
	case page.IsSet() && percent != 0:
		c.problems = append(c.problems, problemAt(InvalidInstanceType, percentPath, "hugepages cannot be overcommitted"))
	case page.IsSet():
		return hugepages + page.Str()
	case percent != 0:
		return keyOvercommitted
	}
	return keyMemory
}

func (c *classifier) memory() resource.Quantity {
	path := manifest.Path{"memory", "guest"}
	if bytes, ok := wholeNumber(c.spec.At(path)); ok && bytes >= 0 {
		return *resource.NewQuantity(bytes, resource.BinarySI)
	}
	q, err := parse(c.spec.At(path).Str())
	if err != nil || q.Sign() < 0 {
		c.refuse(path, "a quantity of zero or more")
	}
	return q
}

func (c *classifier) refuse(path manifest.Path, want string) {
	problem := problemAt(InvalidInstanceType, path, "%s is missing", path)
	if value := c.spec.At(path); value.IsSet() {
		problem.Detail = misshapen(path, value, want).Error()
	}
	c.problems = append(c.problems, problem)
}

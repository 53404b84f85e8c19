package usage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

const (
	requests    = "requests."
	limits      = "limits."
	requestsCPU = requests + "cpu"
)

// DefaultKeys returns the columns of a table for which none were asked: the usual ones, and the extended resources in use.
func DefaultKeys(inUse []string) []string {
	keys := []string{"pods", requestsCPU, "requests.memory", "limits.cpu", "limits.memory", "requests.storage"}
	for _, key := range inUse {
		if name, isRequest := strings.CutPrefix(key, requests); isRequest && isExtended(name) {
			keys = append(keys, key)
		}
	}
	return keys
}

// isExtended reports whether a name is that of a resource such as nvidia.com/gpu, and not a quota key with a slash.
func isExtended(name string) bool {
	domain, _, found := strings.Cut(name, "/")
	isOfClass := strings.HasSuffix(domain, ".storageclass.storage.k8s.io") || strings.HasSuffix(domain, ".deviceclass.resource.k8s.io")
	isQuotaKey := isOfClass || domain == "count" || strings.HasPrefix(name, requests) || strings.HasPrefix(name, limits)
	return found && !isQuotaKey
}

// quotaKeys returns the keys that a name stands for. An application reserves plain resources, such as cpu, where a pod
// has a request and a limit. Any other name stands for itself.
func quotaKeys(name string) []string {
	switch {
	case name == "cpu" || name == "memory" || name == "ephemeral-storage":
		return []string{requests + name, limits + name}
	case name == "storage" || strings.HasPrefix(name, "hugepages-") || isExtended(name):
		return []string{requests + name}
	default:
		return []string{name}
	}
}

// ChosenKeys returns the columns for the keys that a user wrote, in that order. quotaKey returns the name under which a
// quota's key is summed, or "". warn is told of a key that is valid and yet looks misspelt.
func ChosenKeys(written, inUse []string, quotaKey func(string) (string, error), warn func(string)) ([]string, error) {
	var keys []string
	for _, word := range written {
		key, err := keyFor(word, inUse, quotaKey)
		if err != nil {
			return nil, err
		}
		// Any name with a domain is a valid key, so only the inputs can tell that one is misspelt.
		if closest := suggest.Closest(key, inUse); strings.Contains(key, "/") && closest != "" && closest != key {
			warn(fmt.Sprintf("nothing uses %s; did you mean %q?", key, closest))
		}
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// keyFor takes a quota's key, the name of a resource, or any other name under which an application reserves something.
func keyFor(word string, inUse []string, quotaKey func(string) (string, error)) (string, error) {
	asRequest := quotaKeys(word)[0]
	if slices.Contains(inUse, asRequest) {
		return asRequest, nil
	}
	for _, spelling := range []string{word, asRequest} {
		if key, err := quotaKey(spelling); key != "" || err != nil {
			return key, err
		}
	}
	return "", fmt.Errorf("--key: unknown key %q%s", word, keyHint(word, inUse))
}

func keyHint(word string, inUse []string) string {
	others := []string{
		"cpu", "memory", "storage", "requests.ephemeral-storage", "limits.ephemeral-storage", "persistentvolumeclaims",
		"configmaps", "secrets", "services", "services.loadbalancers", "services.nodeports",
	}
	if closest := suggest.Closest(word, slices.Concat(DefaultKeys(inUse), others, inUse)); closest != "" {
		return fmt.Sprintf("; did you mean %q?", closest)
	}
	return "; give a key of a ResourceQuota, such as requests.cpu, requests.nvidia.com/gpu or count/jobs.batch"
}

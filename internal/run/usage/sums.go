package usage

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
)

// sums are amounts by quota key.
type sums map[string]resource.Quantity

// sumsOf reads a figure of the engine. What an application reserves goes under the quota keys that it stands for.
func sumsOf(amounts finding.Amounts) sums {
	s := sums{}
	for name, amount := range amounts {
		for _, key := range quotaKeys(name) {
			s[key] = quantity.Add(s[key], parsed(amount))
		}
	}
	return s
}

// parsed reads an amount that the engine wrote, which is always valid.
func parsed(amount string) resource.Quantity {
	q, _ := quantity.ParseAmount(amount)
	return q
}

func (s sums) add(other sums) {
	for key, amount := range other {
		s[key] = quantity.Add(s[key], amount)
	}
}

func (s sums) subtract(other sums) {
	for key, amount := range other {
		s[key] = quantity.Sub(s[key], amount)
	}
}

func (s sums) uses(key string) bool {
	amount := s[key]
	return !amount.IsZero()
}

func (s sums) under(keys []string) finding.Amounts {
	amounts := finding.Amounts{}
	for _, key := range keys {
		amounts[key] = quantity.Format(s[key])
	}
	return amounts
}

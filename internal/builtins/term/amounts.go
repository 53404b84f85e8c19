package term

import (
	"reflect"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/finding"
)

// AmountsPool decodes equal amounts to one map. A report holds several for each workload, a map costs 400 bytes, and a
// fleet's pods come in few sizes. The zero AmountsPool is ready, and safe for concurrent use.
type AmountsPool struct {
	// byHash holds the first amounts decoded for each hash of a term.
	byHash sync.Map
}

// Amounts implements part of Resolver.
func (p *AmountsPool) Amounts(entries ast.Object) (finding.Amounts, error) {
	hash := entries.Hash()
	if known, ok := p.byHash.Load(hash); ok && sameAmounts(entries, known.(finding.Amounts)) {
		return known.(finding.Amounts), nil
	}
	var amounts map[string]string
	if err := decodeMap(ast.NewTerm(entries), reflect.ValueOf(&amounts).Elem(), nil); err != nil {
		return nil, err
	}
	p.byHash.LoadOrStore(hash, finding.Amounts(amounts))
	return amounts, nil
}

func sameAmounts(entries ast.Object, amounts finding.Amounts) bool {
	return entries.Len() == len(amounts) && !entries.Until(func(key, value *ast.Term) bool {
		name, isName := key.Value.(ast.String)
		text, isText := value.Value.(ast.String)
		known, found := amounts[string(name)]
		return !isName || !isText || !found || known != string(text)
	})
}

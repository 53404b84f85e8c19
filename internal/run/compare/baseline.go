package compare

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
)

// MaxBaselineSize is the largest baseline that is read, in bytes.
const MaxBaselineSize = 256 << 20

// ParseBaseline reads a JSON report as the earlier state. A shell may have saved it with a byte order mark.
func ParseBaseline(text io.Reader) (State, error) {
	limited := &io.LimitedReader{R: text, N: MaxBaselineSize}
	decoder := json.NewDecoder(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	var r finding.Report
	err := decoder.Decode(&r)
	switch {
	case limited.N == 0:
		return State{}, fmt.Errorf("it is larger than the limit of %d MiB", MaxBaselineSize>>20)
	case r.Version > finding.FormatVersion:
		return State{}, fmt.Errorf("it is a report of version %d, and this audit reads version %d", r.Version, finding.FormatVersion)
	case errors.Is(err, io.EOF):
		return State{}, errors.New("it is empty")
	case err != nil:
		return State{}, fmt.Errorf("it is not a JSON report of audit: %w", err)
	case r.Version < 1 || r.Findings == nil || decoder.More():
		return State{}, errors.New("it is not a JSON report of audit")
	}
	r.Comparison = nil
	return State{Report: &r, Identify: func(name string) Target { return Target{Family: name} }}, checkFigures(&r)
}

// checkFigures refuses a figure that would otherwise be compared as zero.
func checkFigures(r *finding.Report) error {
	var figures []string
	for _, f := range r.Findings {
		if f.Overrun != nil {
			figures = append(figures, f.Overrun.Excess)
		}
	}
	for _, row := range r.Reservations {
		for _, key := range keysOf(row.Ceiling, nil) {
			figures = append(figures, row.Ceiling[key])
		}
		for _, key := range keysOf(row.Total, nil) {
			figures = append(figures, row.Total[key])
		}
	}
	for _, row := range r.ClusterQuotas {
		for _, use := range row.Usage {
			figures = append(figures, use.Total)
		}
	}
	for _, row := range r.NodePools {
		for _, key := range keysOf(row.Total, nil) {
			figures = append(figures, row.Total[key])
		}
		for _, key := range keysOf(row.Allocatable, nil) {
			figures = append(figures, row.Allocatable[key])
		}
	}
	for _, figure := range figures {
		if _, err := quantity.ParseAmount(figure); err != nil {
			return fmt.Errorf("it holds the figure %.40q: %w", figure, err)
		}
	}
	return nil
}

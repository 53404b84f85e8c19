package engine

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// concealFilled takes out of a report's texts the values of Secrets that were filled into its objects. A message about one
// object may quote another's field, so each text is searched for all of them.
func concealFilled(report *finding.Report) {
	concealer := manifest.Concealer(report.Objects...)
	if concealer == nil {
		return
	}
	conceal := func(texts ...*string) {
		for _, text := range texts {
			*text = concealer.Replace(*text)
		}
	}
	for i := range report.Findings {
		f := &report.Findings[i]
		conceal(&f.Message, &f.Subject, &f.Label, &f.Help, &f.Field)
		for k := range f.Notes {
			conceal(&f.Notes[k])
		}
		if f.Unmet != nil {
			conceal(&f.Unmet.Name, &f.Unmet.Expected, &f.Unmet.Remediation)
		}
		f.Related = slices.Clone(f.Related)
		for k := range f.Related {
			conceal(&f.Related[k].Message)
		}
	}
	for i := range report.Constraints {
		conceal(&report.Constraints[i].Name, &report.Constraints[i].Expected)
	}
	for _, row := range report.Sidecars {
		for k := range row.Working {
			step := &row.Working[k]
			conceal(&step.Expression, &step.Unlimited)
			for n := range step.Containers {
				conceal(&step.Containers[n])
			}
		}
	}
	for _, row := range report.Reservations {
		for k := range row.Incomplete {
			conceal(&row.Incomplete[k].Message)
		}
	}
	for _, row := range report.ClusterQuotas {
		for k := range row.Incomplete {
			conceal(&row.Incomplete[k].Message)
		}
	}
	for i := range report.Owners {
		conceal(&report.Owners[i].Cause)
	}
	for i := range report.InputGaps {
		conceal(&report.InputGaps[i].Message)
	}
	for i := range report.Uncounted {
		conceal(&report.Uncounted[i].Message)
	}
}

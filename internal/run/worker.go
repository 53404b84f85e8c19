package run

import (
	"github.com/manifest-audit/audit/internal/derive/argocd/appset"
	"github.com/manifest-audit/audit/internal/derive/flux/resourceset"
	"github.com/manifest-audit/audit/internal/walker"
)

// ServeWorker never returns if this process was started to do any of a run's tasks for another. See worker.Serve.
func ServeWorker() { walker.ServeWorker(resourceset.Task(), appset.Task()) }

// Command audit tells, before merge and with no cluster, what Kubernetes manifests will really do.
package main

import "github.com/manifest-audit/audit/internal/cli"

func main() { cli.Main() }

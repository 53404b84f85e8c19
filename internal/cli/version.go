package cli

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// release is set by the linker in `make dist`.
var release string //nolint:gochecknoglobals // The linker can set only a variable.

func versionCommand() command {
	return command{name: "version", summary: "Print the version", examples: "audit version", setup: withoutFlags(printVersion)}
}

// version returns a semantic version: the release's, or else the one that the Go toolchain derived from git.
func version() string {
	if release != "" {
		return strings.TrimPrefix(release, "v")
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-dev"
}

func printVersion(_ context.Context, std streams, _ []string) error {
	_, err := fmt.Fprintf(std.out, "audit %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

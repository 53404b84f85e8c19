//go:build !unix

package atomicfile

import "context"

// Exclude does nothing on a system that cannot lock a directory. A write is still whole, but may undo another's.
func Exclude(context.Context, string) (release func()) { return func() {} }

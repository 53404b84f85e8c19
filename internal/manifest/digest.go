package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strings"
)

// Digest is a short hash of texts. Line ends do not count, since git changes them from one checkout to another.
func Digest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		_, _ = io.WriteString(hash, strings.ReplaceAll(text, "\r\n", "\n")) // A hash takes any write.
		_, _ = hash.Write([]byte{0})
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

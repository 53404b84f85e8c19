// Package fetch tests `audit fetch` from outside, against servers that each test starts on loopback.
package fetch

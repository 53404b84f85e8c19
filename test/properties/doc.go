// Package properties checks, on seeded random input, what must hold of the whole engine whatever the policies say.
// It has only tests; docs/testing.md lists the properties.
package properties

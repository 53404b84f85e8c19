// Package differential holds audit's sums and refusals against a real Kubernetes control plane. It has only tests;
// docs/testing.md describes the method.
package differential

// Package conformance runs the cases in testdata, one folder for each area, through the command line in this process.
// docs/testing.md describes their format.
package conformance

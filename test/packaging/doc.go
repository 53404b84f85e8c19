// Package packaging holds the script behind `make dist`, and the tests of the ways to install and run audit in CI.
package packaging

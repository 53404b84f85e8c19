package download

import (
	"strings"
	"testing"
)

func TestChooseVersion(t *testing.T) {
	versions := strings.Fields("1.2.0 1.10.0 v1.9.0 2.0.0-rc.1 1.3 1.3.5 nightly 0.1.0+b 0.1.0+a")
	for ask, want := range map[string]string{
		"*": "1.10.0", "": "1.10.0", "~1.9": "v1.9.0", "1.9.0": "v1.9.0", "1.3": "1.3", "1.3.x": "1.3.5", ">=1.0.0-0": "2.0.0-rc.1",
		"nightly": "nightly", "0.1.0+a": "0.1.0+a", "0.1.0": "0.1.0+b",
		"3.x":    `no version matches "3.x"; the highest is 2.0.0-rc.1`,
		"weekly": `no version is named "weekly", and that is not a range of versions`,
	} {
		got, err := chooseVersion(versions, ask)
		if err != nil {
			got = err.Error()
		}
		equal(t, ask, got, want)
	}
}

func TestChooseTag(t *testing.T) {
	tags := strings.Fields("latest 20240101 v1.0.0 1.1.0_build.7 1.2.0-rc.1 1.2.0-beta.2")
	for _, test := range [][3]string{
		{"*", "", "1.1.0_build.7"},
		{"1.1.0+build.7", "", "1.1.0_build.7"},
		{"latest", "", "latest"},
		{">=1.0.0-0", "", "1.2.0-rc.1"},
		{">=1.0.0-0", "beta", "1.2.0-beta.2"},
		{"*", "alpha", `among the tags that pass the filter "alpha", no tag matches "*"`},
		{"*", "(", `its filter "(" is not a regular expression`},
	} {
		got, err := chooseTag(tags, test[0], test[1])
		if err != nil {
			got = err.Error()
		}
		equal(t, test[0]+" "+test[1], got, test[2])
	}
}

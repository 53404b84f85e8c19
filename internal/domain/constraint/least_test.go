package constraint

import "testing"

func TestLeast(t *testing.T) {
	for _, c := range []struct {
		from   string
		values []string
		want   string
	}{
		{"1.30.14", []string{">= 1.32.4", ">= 1.34", ">= 1.9"}, "1.34"},
		{"1.30", []string{">= 1.34", ">= 1.34.2"}, "1.34.2"},
		{"1.30", []string{"> 1.34", ">= 1.32"}, "1.35"},
		{"1.30", []string{"> 1.34.2", "!= 1.34.3"}, "1.34.4"},
		{"1.30", []string{"^1.32", "1.33.x"}, "1.33"},
		{"550.54.15", []string{">= 570", ">= 570.124.06"}, "570.124.06"},
		{"22.04", []string{"24.04", ">= 23"}, "24.04"},
		{"1.33.1-gke.5", []string{">= 1.34.3-gke.1318000 < 1.35.0 || >= 1.35.0-gke.2745000", ">= 1.35"}, "1.35.0-gke.2745000"},
		{"1.33.1-gke.5", []string{"> 1.34.3-gke.7", ">= 1.34"}, "1.34.3-gke.8"},
		{"1.31", []string{">= 1.28 < 1.30 || >= 1.35", "!= 1.31"}, "1.35"},
		{"1.31", []string{">= 1.34", "< 1.30"}, ""},
		{"1.31", []string{"< 1.30", "< 1.29"}, ""},
		{"22.04", []string{"24.04", "24.10"}, ""},
	} {
		var demands []Demand
		for _, value := range c.values {
			demand, ok := ParseDemand(value)
			if !ok {
				t.Fatalf("%q names no version", value)
			}
			demands = append(demands, demand)
		}
		from, err := ParseVersion(c.from)
		if err != nil {
			t.Fatal(err)
		}
		if got, found := Least(demands, from); got != c.want || found != (c.want != "") {
			t.Errorf("from %s, %q: got %q, want %q", c.from, c.values, got, c.want)
		}
	}
}

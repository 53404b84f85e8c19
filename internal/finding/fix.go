package finding

// Fix is a set of edits that was verified to take a finding away, and to bring no new error.
type Fix struct {
	Description string `json:"description"`
	Edits       []Edit `json:"edits"`
	// Diff is the edits as a unified diff, to be read. It leaves out the lines that could hold a Secret's value.
	Diff string `json:"-"`
}

// Edit replaces a region of one file.
type Edit struct {
	File   string `json:"file"`
	Region Region `json:"region"`
	Text   string `json:"text"`
}

// Region is a span on one line, counted as a manifest.Location is.
type Region struct {
	Line      int `json:"line"`
	Column    int `json:"column"`
	EndColumn int `json:"endColumn"`
}

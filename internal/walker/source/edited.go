package source

// Edited returns the tree of the run's own repository, with other texts in some of its files, by their real paths. The
// disk is not touched.
func (t *Tree) Edited(texts map[string][]byte) *Tree {
	edited := &files{root: t.root, allowed: t.allowed, confined: t.confined, hidden: t.hidden, edited: texts}
	return edited.home()
}

// NoteReadsOf records as read here the files that were read in an edited tree, where a path may lead further.
func (t *Tree) NoteReadsOf(edited *Tree) {
	for path := range edited.read.Range {
		t.read.Store(path, true)
	}
}

package suggest

// Distance returns the fewest insertions, deletions, substitutions and swaps of neighbours that turn one word into
// another. Of two different words that are too long to be names, it returns the greater length.
// https://en.wikipedia.org/wiki/Damerau%E2%80%93Levenshtein_distance#Distance_with_adjacent_transpositions
func Distance(from, to string) int {
	if from == to {
		return 0
	}
	a, b := []rune(from), []rune(to)
	if longer := max(len(a), len(b)); longer > maxLength {
		return longer
	}
	// edits[i][j] is the distance from a[:i] to b[:j].
	edits := make([][]int, len(a)+1)
	for i := range edits {
		edits[i] = make([]int, len(b)+1)
		edits[i][0] = i
	}
	for j := range edits[0] {
		edits[0][j] = j
	}
	lastRow := map[rune]int{}
	for i := 1; i <= len(a); i++ {
		lastColumn := 0
		for j := 1; j <= len(b); j++ {
			if a[i-1] == b[j-1] {
				edits[i][j], lastColumn = edits[i-1][j-1], j
				continue
			}
			edits[i][j] = 1 + min(edits[i-1][j-1], edits[i-1][j], edits[i][j-1])
			if row := lastRow[b[j-1]]; row > 0 && lastColumn > 0 {
				between := (i - row - 1) + (j - lastColumn - 1)
				edits[i][j] = min(edits[i][j], edits[row-1][lastColumn-1]+1+between)
			}
		}
		lastRow[a[i-1]] = i
	}
	return edits[len(a)][len(b)]
}

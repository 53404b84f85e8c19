package gitrev

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest/document"
)

// A blob is a file's content. Of one that is too large for any reader, text holds only the start.
type blob struct {
	text []byte
	size int64
}

// A store reads the changed files of one repository's commit. Unlike git archive it heeds no export-ignore and no
// export-subst, which would make the base differ from a checkout of it.
type store struct {
	Repo
	commit   string
	workTree *os.Root
	// ctx is kept because fs.FS passes none.
	ctx      context.Context
	filtered func() (map[string]bool, error)

	// mu guards the git cat-file that is started on first use.
	mu       sync.Mutex
	requests io.Writer
	answers  *bufio.Reader
	stop     func()
}

func newStore(ctx context.Context, l *listing) (*store, error) {
	workTree, err := os.OpenRoot(l.Top)
	s := &store{Repo: l.Repo, commit: l.commit, workTree: workTree, ctx: ctx}
	s.filtered = sync.OnceValues(func() (map[string]bool, error) { return l.withFilter(ctx, slices.Collect(maps.Keys(l.changed))) })
	return s, err
}

// withFilter returns those of the names that git passes through a filter when it checks them out.
func (r Repo) withFilter(ctx context.Context, names []string) (map[string]bool, error) {
	cmd := r.command(ctx, "check-attr", "-z", "--stdin", "filter")
	cmd.Stdin = strings.NewReader(strings.Join(names, "\x00"))
	out, err := outputOf(cmd, "check-attr")
	filtered := map[string]bool{}
	// Each record is a name, the attribute and its value.
	for record := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(record) == 3 && record[2] != "unspecified" && record[2] != "unset" {
			filtered[record[0]] = true
		}
	}
	return filtered, err
}

// lfsPointer starts the text that stands in git for a file of Git LFS.
// https://github.com/git-lfs/git-lfs/blob/v3.7.0/docs/spec.md#the-pointer
const lfsPointer = "version https://git-lfs.github.com/spec/"

// read returns a file as it would be checked out.
func (s *store) read(f *file) (blob, error) {
	filtered, err := s.filtered()
	if err != nil {
		return blob{}, err
	}
	content, err := s.readCommitted(f)
	if err == nil && filtered[f.name] && !f.link {
		content, err = s.readFiltered(f)
	}
	if err == nil && bytes.HasPrefix(content.text, []byte(lfsPointer)) {
		err = s.unfiltered(f, errors.New("only its Git LFS pointer is there"))
	}
	return content, err
}

func (s *store) unfiltered(f *file, cause error) error {
	return fmt.Errorf("the base's copy of %s cannot be checked out: %w\nif Git LFS keeps it, fetch it with: git lfs fetch origin %s", f.name, cause, s.commit)
}

func (s *store) readFiltered(f *file) (blob, error) {
	// Git takes a file for changed as soon as it was touched.
	if id, err := s.line(s.ctx, "hash-object", "--", f.name); err == nil && id == f.id {
		text, err := s.workTree.ReadFile(f.name)
		return blob{text, int64(len(text))}, err
	}
	// Git LFS would download what it lacks, so it is sent to a place that has nothing.
	cmd := s.command(s.ctx, "-c", "lfs.url=file:///dev/null", "cat-file", "--filters", "--path="+f.name, f.id)
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	text, err := cmd.Output()
	// Unless a filter is marked as required, git only complains of its failure, and goes on without it.
	if err != nil || strings.Contains(complaint.String(), "external filter") {
		return blob{}, s.unfiltered(f, errors.New("its filter failed"))
	}
	return blob{text, int64(len(text))}, nil
}

func (s *store) readCommitted(f *file) (blob, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.answers == nil {
		if err := s.start(); err != nil {
			return blob{}, fmt.Errorf("git cat-file: %w", err)
		}
	}
	fmt.Fprintln(s.requests, f.id)
	header, _ := s.answers.ReadString('\n')
	size, err := strconv.ParseInt(strings.TrimSpace(strings.TrimPrefix(header, f.id+" blob")), 10, 64)
	if err != nil {
		return blob{}, cmp.Or(context.Cause(s.ctx), fmt.Errorf("this clone lacks the base's copy of %s; %s", f.name, cureForPartial(s.commit)))
	}
	text := make([]byte, min(size, document.MaxFileSize+1))
	if _, err = io.ReadFull(s.answers, text); err == nil {
		_, err = io.CopyN(io.Discard, s.answers, size-int64(len(text))+int64(len("\n")))
	}
	if err != nil {
		return blob{}, fmt.Errorf("git cat-file: read %s: %w", f.name, err)
	}
	return blob{text, size}, nil
}

func (s *store) start() error {
	cmd := s.command(s.ctx, "cat-file", "--batch")
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.requests = requests
	s.answers = bufio.NewReader(answers)
	s.stop = func() {
		_ = cmd.Process.Kill() // It has ended already if this fails.
		_ = cmd.Wait()         // Each object was checked as it was read.
	}
	return nil
}

func (s *store) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stop != nil {
		s.stop()
	}
}

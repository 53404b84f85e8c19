package traced

import (
	"errors"
	"testing"
	"text/template"
	"time"
)

func TestALoopOfSlowCallsEnds(t *testing.T) {
	calls := 0
	slow := func() string {
		calls++
		time.Sleep(2 * time.Millisecond)
		return ""
	}
	parsed, failure := Parse(template.New("loop").Funcs(template.FuncMap{"slow": slow}), "{{ range 100 }}{{ slow }}{{ end }}")
	if failure != nil {
		t.Fatal(failure)
	}
	if _, failure = parsed.Run(nil, Limits{Time: time.Millisecond}); failure == nil || !errors.Is(failure.Err, ErrTooSlow) || calls > 1 {
		t.Errorf("got %v after %d calls", failure, calls)
	}
}

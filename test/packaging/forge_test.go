//go:build unix

package packaging

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/manifest-audit/audit/test/testenv/servers"
)

const (
	jobToken      = "token-of-the-job"
	readOnlyToken = "token-of-a-fork"
	personalToken = "token-of-a-person"
)

// An account is a user as both APIs show one.
type account struct {
	ID    int    `json:"id"`
	Login string `json:"login"`
}

func accountOf(token string) (a account, known bool) {
	bot := account{1, "github-actions[bot]"}
	a, known = map[string]account{jobToken: bot, readOnlyToken: bot, personalToken: {2, "maintainer"}}[token]
	return a, known
}

// A comment has its writer under GitHub's name and under GitLab's.
type comment struct {
	ID     int     `json:"id"`
	Body   string  `json:"body"`
	User   account `json:"user"`
	Author account `json:"author"`
}

// A forge stands in for the APIs of GitHub and GitLab, with the comments of request 7.
// https://docs.github.com/en/rest/issues/comments and https://docs.gitlab.com/api/notes/
type forge struct {
	*servers.Server
	mu       sync.Mutex
	comments []comment
}

func newForge(t *testing.T) *forge {
	t.Helper()
	f, mux := &forge{}, http.NewServeMux()
	const issues, notes = "/repos/org/deploy/issues", "/api/v4/projects/3/merge_requests/7/notes"
	for pattern, answer := range map[string]func(http.ResponseWriter, *http.Request, account) any{
		"POST /graphql": func(_ http.ResponseWriter, _ *http.Request, caller account) any {
			return map[string]any{"data": map[string]any{"viewer": caller}}
		},
		"GET /api/v4/user":                   func(_ http.ResponseWriter, _ *http.Request, caller account) any { return caller },
		"GET " + issues + "/7/comments":      f.list,
		"POST " + issues + "/7/comments":     f.save,
		"PATCH " + issues + "/comments/{id}": f.save,
		"GET " + notes:                       f.list,
		"POST " + notes:                      f.save,
		"PUT " + notes + "/{id}":             f.save,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			f.mu.Lock()
			defer f.mu.Unlock()
			w.Header().Set("Content-Type", "application/json")
			caller, known := accountOf(tokenOf(r))
			if known {
				_ = json.NewEncoder(w).Encode(answer(w, r, caller))
			} else {
				_ = json.NewEncoder(w).Encode(refuse(w, http.StatusUnauthorized, "Bad credentials"))
			}
		})
	}
	f.Server = servers.Start(t, servers.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern == "" {
			t.Errorf("unexpected request: %s %s%s", r.Method, r.Host, r.URL.Path)
		}
		mux.ServeHTTP(w, r)
	}))
	return f
}

func tokenOf(r *http.Request) string {
	var token string
	_, _ = fmt.Sscanf(r.Header.Get("Authorization"), "token %s", &token)
	return cmp.Or(token, r.Header.Get("Private-Token"))
}

func refuse(w http.ResponseWriter, status int, message string) any {
	w.WriteHeader(status)
	return map[string]string{"message": message}
}

func (f *forge) list(w http.ResponseWriter, r *http.Request, _ account) any {
	size, _ := strconv.Atoi(cmp.Or(r.FormValue("per_page"), "20"))
	page, _ := strconv.Atoi(cmp.Or(r.FormValue("page"), "1"))
	end := min(page*size, len(f.comments))
	if end < len(f.comments) {
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?per_page=%d&page=%d>; rel="next"`, f.URL, r.URL.Path, size, page+1))
	}
	return append([]comment{}, f.comments[min((page-1)*size, end):end]...)
}

// save adds a comment or edits one. As on GitHub, a token that may write can edit those of others too.
func (f *forge) save(w http.ResponseWriter, r *http.Request, caller account) any {
	sent := comment{Body: r.PostFormValue("body")}
	if sent.Body == "" {
		_ = json.NewDecoder(r.Body).Decode(&sent) // What is not JSON leaves the body empty, which is refused.
	}
	id, _ := strconv.Atoi(r.PathValue("id"))
	switch {
	case tokenOf(r) == readOnlyToken:
		return refuse(w, http.StatusForbidden, "Resource not accessible by integration")
	case sent.Body == "" || utf8.RuneCountInString(sent.Body) > 65536:
		return refuse(w, http.StatusUnprocessableEntity, "Validation Failed")
	case id == 0:
		id = len(f.comments) + 1
		f.comments = append(f.comments, comment{ID: id, User: caller, Author: caller})
	}
	f.comments[id-1].Body = sent.Body
	return f.comments[id-1]
}

// add writes a comment as the token's account.
func (f *forge) add(token, body string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	writer, _ := accountOf(token)
	f.comments = append(f.comments, comment{len(f.comments) + 1, body, writer, writer})
}

// bodies returns the texts of the comments, of which there must be so many.
func (f *forge) bodies(t *testing.T, want int) []string {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	var bodies []string
	for _, c := range f.comments {
		bodies = append(bodies, c.Body)
	}
	if len(bodies) != want {
		t.Fatalf("there are %d comments, want %d; the last are %q", len(bodies), want, bodies[max(0, len(bodies)-2):])
	}
	return bodies
}

// environment is that of a runner of either forge. The stand-in is also its proxy, and so sees a request for any other host.
func (f *forge) environment(t *testing.T) []string {
	t.Helper()
	home := t.TempDir()
	return slices.Concat([]string{
		"HOME=" + home, "GH_CONFIG_DIR=" + home, "XDG_STATE_HOME=" + home, "XDG_CACHE_HOME=" + home,
		"GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1",
		"HTTPS_PROXY=" + f.URL, "https_proxy=" + f.URL, "HTTP_PROXY=" + f.URL, "http_proxy=" + f.URL,
	}, []string{
		"GITHUB_API_URL=" + f.URL, "GITHUB_GRAPHQL_URL=" + f.URL + "/graphql", "GITHUB_SERVER_URL=" + f.URL,
		"GITHUB_REPOSITORY=org/deploy", "GITHUB_WORKFLOW=audit", "GITHUB_JOB=audit", "GITHUB_RUN_ID=55",
	}, []string{
		"CI_API_V4_URL=" + f.URL + "/api/v4", "CI_MERGE_REQUEST_PROJECT_ID=3", "CI_JOB_NAME=audit", "CI_JOB_URL=" + f.URL + "/jobs/55",
	})
}

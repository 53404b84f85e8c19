// Package servers starts, on loopback, what `audit fetch` downloads from: files, a Helm repository, a registry and git. Each
// counts its requests, can be made to misbehave, and stops with its test.
package servers

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Scheme says whether a server speaks TLS.
type Scheme string

// The schemes. After Isolate, the certificate of every HTTPS server is trusted.
const (
	HTTP  Scheme = "http"
	HTTPS Scheme = "https"
)

// Server is what all the servers have in common.
type Server struct {
	// URL is SCHEME://HOST, and Host is 127.0.0.1:PORT.
	URL, Host string

	handler  http.Handler
	mu       sync.Mutex
	requests []Request
	faults   []*fault
}

// Request is one that a server has seen.
type Request struct {
	Path, Query string
	Header      http.Header
}

type fault struct {
	pathPart string
	times    int
	handler  http.Handler
}

// Start serves a handler until the test ends.
func Start(tb testing.TB, scheme Scheme, handler http.Handler) *Server {
	tb.Helper()
	s := &Server{handler: handler}
	server := httptest.NewUnstartedServer(s)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if scheme == HTTPS {
		server.EnableHTTP2 = true
		server.StartTLS()
	} else {
		server.Start()
	}
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	s.Host = server.Listener.Addr().String()
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handlerFor(r).ServeHTTP(w, r) }

func (s *Server) handlerFor(r *http.Request) http.Handler {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, Request{r.URL.Path, r.URL.RawQuery, r.Header.Clone()})
	for _, f := range s.faults {
		if f.times != 0 && strings.Contains(r.URL.Path, f.pathPart) {
			f.times--
			return f.handler
		}
	}
	return s.handler
}

// Always is a number of times that never runs out.
const Always = -1

// Misbehave has a handler answer the next requests whose path holds pathPart, so many times.
func (s *Server) Misbehave(pathPart string, times int, handler http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &fault{pathPart, times, handler})
}

// Behave ends what Misbehave began.
func (s *Server) Behave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

// Requests returns those seen so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Count returns how many requests had pathPart in their path. For "" that is all of them.
func (s *Server) Count(pathPart string) int {
	return len(slices.DeleteFunc(s.Requests(), func(r Request) bool { return !strings.Contains(r.Path, pathPart) }))
}

// SawCredentials reports whether any request had an Authorization header.
func (s *Server) SawCredentials() bool {
	return slices.ContainsFunc(s.Requests(), func(r Request) bool { return r.Header.Get("Authorization") != "" })
}

package servers

import (
	"io"
	"net/http"
)

// BodyMarker is in the body of every error that these servers send. No message may quote it.
const BodyMarker = "words-of-the-server"

// Status answers with a code. Each header is a name and then a value.
func Status(code int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i+1 < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, `{"errors": [{"code": "DENIED", "message": "`+BodyMarker+`"}]}`) // The client may have left.
	}
}

// Body answers with 200 and that content.
func Body(content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(content) // The client may have left.
	}
}

// Redirect sends the client to the same path under another URL.
func Redirect(url string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, url+r.URL.Path, http.StatusTemporaryRedirect)
	}
}

// CutOff starts a body and breaks the connection.
func CutOff() http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		startBody(w)
		panic(http.ErrAbortHandler)
	}
}

// Stall starts a body and then sends nothing until the client leaves.
func Stall() http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		startBody(w)
		<-r.Context().Done()
	}
}

func startBody(w http.ResponseWriter) {
	_, _ = io.WriteString(w, BodyMarker) // The client may have left.
	_ = http.NewResponseController(w).Flush()
}

// Endless sends a body until the client leaves.
func Endless() http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		block := make([]byte, 64<<10)
		for {
			if _, err := w.Write(block); err != nil {
				return
			}
		}
	}
}

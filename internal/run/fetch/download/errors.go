package download

import (
	"compress/flate"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A wordedError was worded in this package. net/http and oras wrap it in text that quotes URLs and responses, as their
// own errors do, so it is the only part of what they return that is shown.
type wordedError struct{ error }

func (e *wordedError) Unwrap() error { return e.error }

func worded(err error) error {
	if err == nil {
		return nil
	}
	return &wordedError{err}
}

// A statusError is an answer other than 200. The server's own words for it are left out.
type statusError struct {
	host string
	code int
}

func (e *statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s answers %d %s", e.host, e.code, http.StatusText(e.code)))
}

func hasStatus(err error, code int) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.code == code
}

func isDenied(err error) bool {
	return hasStatus(err, http.StatusUnauthorized) || hasStatus(err, http.StatusForbidden)
}

// isPassing reports whether another attempt may get another status.
func isPassing(code int) bool {
	return code == http.StatusTooManyRequests || code >= http.StatusInternalServerError
}

// proxyError words a proxy's refusal of a tunnel. It is no statusError, since no login to the host would cure it.
func proxyError(host string, code int) error {
	answer := (&statusError{"the proxy for " + host, code}).Error()
	switch {
	case isPassing(code):
		return transient(errors.New(answer))
	case code == http.StatusProxyAuthRequired:
		return fmt.Errorf("%s; put its user and password in HTTPS_PROXY", answer)
	}
	return fmt.Errorf("%s; have it allow that host, or list the host in NO_PROXY", answer)
}

// retryAfter reads seconds or a date. https://www.rfc-editor.org/rfc/rfc9110#section-10.2.3
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if date, err := http.ParseTime(text); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseUint(text, 10, 32) // It gives zero for what is no number, and its maximum for a larger one.
	return time.Duration(seconds) * time.Second
}

// gzipError words what gzip says of a body. Any other error stays as it is.
func gzipError(err error) error {
	_, isCorrupt := errors.AsType[flate.CorruptInputError](err)
	if isCorrupt || errors.Is(err, gzip.ErrHeader) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is compressed, and damaged or cut off")
	}
	return err
}

var errUntrusted = errors.New("is signed by an unknown authority; name that in SSL_CERT_FILE")

// connectionError words an error of the transport, whose own text may quote what the server sent.
func connectionError(host string, err error) error {
	if own, ok := errors.AsType[*wordedError](err); ok {
		return own
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op == "proxyconnect" {
		host = "the proxy for " + host
	}
	if lasting := tlsError(host, err); lasting != nil {
		return worded(lasting)
	}
	cause := "failed"
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		cause = "failed: " + errno.Error()
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		cause = "was cut off"
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return worded(transient(fmt.Errorf("the name of %s does not resolve", host)))
	}
	return worded(transient(fmt.Errorf("the connection to %s %s", host, cause)))
}

// tlsError words a failure of TLS that another attempt would meet again. For any other error it returns nil.
func tlsError(host string, err error) error {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return fmt.Errorf("the certificate of %s %w", host, errUntrusted)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the certificate of %s has expired, is for another host, or is otherwise not valid", host)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return fmt.Errorf("%s does not speak TLS", host)
	}
	// An alert is a number, and its text is Go's.
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return fmt.Errorf("%s refuses the connection: %w", host, alert.Err)
	}
	return nil
}

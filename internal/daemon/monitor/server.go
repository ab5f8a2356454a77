package monitor

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

// Server serves the page and the metrics. Nothing that it serves changes the daemon.
type Server struct {
	listener net.Listener
	http     *http.Server
	names    []string // that a Host header may give
}

// Listen binds addr, which is PORT or :PORT for loopback, or else HOST:PORT.
// names are what else the machine is called.
func Listen(addr string, names []string, log *slog.Logger) (*Server, error) {
	if !strings.Contains(addr, ":") {
		addr = ":" + addr
	}
	host, port, err := net.SplitHostPort(addr)
	if err != nil || port == "" || strings.Trim(port, "0123456789") != "" {
		return nil, errors.New("give a port, such as 9470, or HOST:PORT")
	}
	if host == "" {
		host = "127.0.0.1"
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, names: append([]string{"localhost", host}, names...), http: &http.Server{
		ReadTimeout: 5 * time.Second, WriteTimeout: 15 * time.Second, IdleTimeout: 90 * time.Second,
		MaxHeaderBytes: 16 << 10, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}}
	if own, err := os.Hostname(); err == nil && !s.Loopback() {
		s.names = append(s.names, own)
	}
	return s, nil
}

// URL is the page's address.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/" }

// Loopback tells whether only this machine can connect.
func (s *Server) Loopback() bool { return s.listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

var routes = []struct {
	pattern, contentType string
	write                func(*Status, io.Writer) error
}{
	{"/{$}", "text/html; charset=utf-8", (*Status).writePage},
	{"/metrics", "text/plain; version=0.0.4; charset=utf-8", (*Status).writeMetrics},
	{"/status", "application/json", (*Status).WriteJSON},
}

// Serve answers until Close, and then returns nil.
func (s *Server) Serve(status func() *Status) error {
	mux := http.NewServeMux()
	for _, r := range routes {
		mux.HandleFunc(r.pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", r.contentType)
			_ = r.write(status(), w) // it fails only when the reader has gone
		})
	}
	s.http.Handler = s.guard(mux)
	if err := s.http.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Close ends every connection, and frees the port even if Serve never ran.
func (s *Server) Close() {
	s.http.Close()
	s.listener.Close()
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", pagePolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		host := (&url.URL{Host: r.Host}).Hostname()
		switch {
		case !s.answersTo(host):
			http.Error(w, fmt.Sprintf("this server is not %q; if that is its name, start it with --allow-host", host), http.StatusForbidden)
		case r.Method != http.MethodGet:
			w.Header().Set("Allow", http.MethodGet)
			http.Error(w, "this server is read-only", http.StatusMethodNotAllowed)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo keeps out a web page that points its own domain at this machine.
// No page can do that with a numeric address.
func (s *Server) answersTo(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil && (ip.IsLoopback() || !s.Loopback()) {
		return true
	}
	host = strings.TrimSuffix(host, ".")
	return slices.ContainsFunc(s.names, func(name string) bool { return strings.EqualFold(name, host) })
}

package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"
)

// recorder notes how a request was answered.
type recorder struct {
	http.ResponseWriter
	conn   *gatheringConn // nil under TLS
	isPost bool
	status int
	cause  error
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
func (r *recorder) Flush()                      { _ = http.NewResponseController(r.ResponseWriter).Flush() }

// observed counts and logs requests by their route's pattern. The path is left out, as it may hold
// a session's id or a grant.
func (s *Server) observed(route string, next http.HandlerFunc) http.HandlerFunc {
	counter := func(status int) *metrics.Counter {
		return s.Metrics.GetOrCreateCounter(fmt.Sprintf(`saidwho_http_requests_total{route=%q,status="%d"}`, route, status))
	}
	succeeded := counter(http.StatusOK)
	durations := s.Metrics.GetOrCreatePrometheusHistogramExt(
		fmt.Sprintf(`saidwho_http_request_duration_seconds{route=%q}`, route),
		[]float64{.0001, .00025, .001, .0025, .01, .025, .1, .25, 1, 10})
	return func(w http.ResponseWriter, r *http.Request) {
		started, answer := time.Now(), &recorder{ResponseWriter: w.(unrouted).ResponseWriter, isPost: r.Method == http.MethodPost}
		answer.conn, _ = r.Context().Value(connKey{}).(*gatheringConn)
		next(answer, r)
		took, status := time.Since(started), cmp.Or(answer.status, http.StatusOK)
		durations.Update(took.Seconds())
		if status == http.StatusOK {
			succeeded.Inc()
		} else {
			counter(status).Inc()
		}
		if level := logLevel(status); s.Log.Enabled(r.Context(), level) {
			details := []any{"route", route, "status", status, "seconds", took.Seconds(), "remote", r.RemoteAddr}
			if answer.cause != nil {
				details = append(details, "error", answer.cause)
			}
			s.Log.Log(r.Context(), level, "request", details...)
		}
	}
}

func logLevel(status int) slog.Level {
	switch {
	case status >= http.StatusInternalServerError:
		return slog.LevelError
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return slog.LevelInfo
	}
	return slog.LevelDebug
}

func (s *Server) writeMetrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	metrics.ExposeMetadata(true)
	s.Metrics.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
}

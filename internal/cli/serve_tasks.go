package cli

import (
	"context"
	"time"
)

const taskInterval = 500 * time.Millisecond

// repeat runs work at intervals while the service runs, and logs each new failure once.
func (s *service) repeat(failure string, work func(context.Context) error) {
	s.tasks = append(s.tasks, func(ctx context.Context) {
		for reported := ""; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(taskInterval):
			}
			if err := work(ctx); err == nil {
				reported = ""
			} else if err.Error() != reported && ctx.Err() == nil {
				reported = err.Error()
				s.server.Log.Error(failure, "error", err)
			}
		}
	})
}

package capture

import (
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"time"

	"saidwho"
	"saidwho/internal/storage/backend"
)

func TestRunsAreHeldOneAtATime(t *testing.T) {
	t.Setenv("SAIDWHO_HOME", t.TempDir())
	st, err := backend.Open(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	const sessions, size = "abcdefghijklmnop", 256 << 10
	keep := Into(st, time.Hour, slog.Default())
	for _, said := range []string{"one ", "two "} {
		for _, session := range sessions {
			keep(t.Context(), saidwho.Captured{Session: string(session), Message: &saidwho.Message{Text: strings.Repeat(said, size/4)}})
		}
	}
	before, order := liveBytes(), ""
	err = Runs(t.Context(), st, "", 0, func(run *Run) error {
		order += run.ID
		if len(run.Messages) != 2 || !strings.HasPrefix(run.Messages[1].Content, "two") {
			t.Errorf("%s has %d messages, or the wrong order", run.ID, len(run.Messages))
		}
		if held := liveBytes() - before; held > 8*size {
			t.Errorf("%d bytes are held for a run of %d", held, 2*size)
		}
		return nil
	})
	if err != nil || order != sessions {
		t.Errorf("got %q, %v", order, err)
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

package sqlite

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// busyLimit is how long a call waits for another process's lock.
const busyLimit = 5 * time.Second

// whileBusy repeats try while another process holds the file. SQLite's own waiting pauses for up
// to 100 ms, which starves whoever has waited longest.
func whileBusy(ctx context.Context, try func() error) error {
	started := time.Now()
	for pause := 200 * time.Microsecond; ; pause = min(2*pause, 8*time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := try()
		if !isBusy(err) || time.Since(started) > busyLimit {
			return err
		}
		time.Sleep(rand.N(pause))
	}
}

// isBusy includes a lost race for the log's locks, which SQLite calls a fault of protocol.
func isBusy(err error) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && (cause.Code()&0xff == sqlite3.SQLITE_BUSY || cause.Code() == sqlite3.SQLITE_PROTOCOL)
}

package engine

import (
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// A dying client may close its pipes just before its lease.
const leaseLag = 250 * time.Millisecond

// RemoveScratch removes the folder of a temporary store, unless a client still needs it. The client
// and its forks, which each have an engine, hold a shared lock on the file "lease" in it.
func RemoveScratch(folder string) error {
	free := make(chan error, 1)
	go func() {
		lease, err := lockedfile.OpenFile(filepath.Join(folder, "lease"), os.O_RDWR, 0)
		if err == nil {
			err = lease.Close()
		}
		free <- err
	}()
	select {
	case err := <-free:
		if err != nil { // without a lease it is gone already, or not ours
			return nil
		}
		return os.RemoveAll(folder)
	case <-time.After(leaseLag):
		return nil
	}
}

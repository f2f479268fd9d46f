package backend

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"saidwho"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store/storetest"
)

// TestMain lets the test binary stand in for a command: it opens the state and counts.
func TestMain(m *testing.M) {
	count, err := strconv.Atoi(os.Getenv("STATE_TEST_INCREMENTS"))
	if err != nil {
		os.Exit(m.Run())
	}
	ctx := context.Background()
	s, err := Open(ctx, "")
	for i := 0; i < count && err == nil; i++ {
		err = storetest.Increment(ctx, s.Store, i%3)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	s.Close()
}

func newHome(t *testing.T) string {
	home := filepath.Join(t.TempDir(), "state")
	t.Setenv("SAIDWHO_HOME", home)
	for _, name := range []string{"SAIDWHO_DB", "SAIDWHO_KEY", "SAIDWHO_KEY_FILE"} {
		t.Setenv(name, "")
	}
	return home
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustOpen(t *testing.T) *State {
	t.Helper()
	s, err := Open(t.Context(), "")
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func refused(t *testing.T, db, cause string) {
	t.Helper()
	if _, err := Open(t.Context(), db); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
		t.Fatalf("got %v, want an error with %q and no password", err, cause)
	}
}

func TestSixteenFirstStarts(t *testing.T) {
	for _, name := range []string{"sqlite", "postgres"} {
		t.Run(name, func(t *testing.T) {
			newHome(t)
			if name == "postgres" {
				t.Setenv("SAIDWHO_DB", storetest.PostgresURL(t))
			}
			t.Setenv("STATE_TEST_INCREMENTS", "20")
			results := make(chan string)
			for range 16 {
				go func() {
					output, err := exec.Command(os.Args[0]).CombinedOutput()
					results <- fmt.Sprint(string(output), err)
				}()
			}
			for range 16 {
				if result := <-results; result != "<nil>" {
					t.Error(result)
				}
			}
			storetest.CheckIncrements(t, mustOpen(t).Store, 16*20)
		})
	}
}

func TestFilesArePrivateAndTheLogStaysSmall(t *testing.T) {
	home := newHome(t)
	for range 60 {
		s := mustOpen(t)
		must(t, storetest.Increment(t.Context(), s.Store, 0))
		must(t, s.Close())
	}
	storetest.CheckIncrements(t, mustOpen(t).Store, 60)
	files, _ := filepath.Glob(filepath.Join(home, "*"))
	for _, path := range append(files, home) {
		info, err := os.Stat(path)
		must(t, err)
		if info.Size() > 1<<20 || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v and %d bytes", path, info.Mode(), info.Size())
		}
	}
}

func TestKey(t *testing.T) {
	path := filepath.Join(newHome(t), "key")
	key := string(mustOpen(t).Key)

	must(t, os.WriteFile(path, []byte("\ufeff"+key+"\r\n\r\n"), 0o600))
	mustOpen(t)
	if runtime.GOOS != "windows" {
		must(t, os.Chmod(path, 0o644))
		refused(t, "", "chmod 600")
	}
	must(t, os.Remove(path))
	refused(t, "", "is missing")
	keyless, err := OpenWithoutKey(t.Context(), "")
	must(t, err)
	must(t, keyless.Close())

	t.Setenv("SAIDWHO_KEY", "short")
	refused(t, "", "at least 32")
	t.Setenv("SAIDWHO_KEY", key+"x")
	refused(t, "", "not the one that this store was created with")
	t.Setenv("SAIDWHO_KEY", key+"\n")
	mustOpen(t)
}

func TestBadAddresses(t *testing.T) {
	newHome(t)
	refused(t, "mysql://ann:hunter2@db/x", "postgres:// URL")
	refused(t, "host=db password=hunter2", "postgres:// URL")
	refused(t, "postgres://ann:hunter2@db:port/x", "cannot be read")
	notes := filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(notes, []byte(strings.Repeat("my notes\n", 100)), 0o600))
	refused(t, notes, "not a database")
}

func TestNewerStoreIsRefusedUntouched(t *testing.T) {
	path := filepath.Join(newHome(t), "saidwho.db")
	must(t, mustOpen(t).Close())
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.Exec(`INSERT INTO format_versions (version_id, is_applied) VALUES (99, true)`)
	must(t, err)
	must(t, db.Close())

	before, _ := os.ReadFile(path)
	refused(t, "", "format 99, from a newer saidwho")
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}

func TestTheLibraryRefusesAnotherKey(t *testing.T) {
	newHome(t)
	s, _, _ := openGuard(t)
	p, err := policy.Parse("policy", []byte(fixturePolicy))
	must(t, err)
	_, guardErr := saidwho.New(p, saidwho.Options{Store: s.Store, Key: saidwho.NewKey()})
	_, adminErr := saidwho.NewAdmin(s.Store, saidwho.NewKey())
	if !errors.Is(guardErr, saidwho.ErrWrongKey) || !errors.Is(adminErr, saidwho.ErrWrongKey) {
		t.Errorf("got %v and %v", guardErr, adminErr)
	}
}

func TestAStoreWhoseCreationWasKilledOpens(t *testing.T) {
	newHome(t)
	dying, left := filepath.Join(t.TempDir(), "dying.db"), filepath.Join(t.TempDir(), "left.db")
	db, err := sql.Open("sqlite", dying+"?_pragma=cache_size(1)")
	must(t, err)
	defer db.Close()
	tx, err := db.Begin()
	must(t, err)
	_, err = tx.Exec(`CREATE TABLE spilled AS SELECT zeroblob(1000000)`)
	must(t, err)
	for _, suffix := range []string{"", "-journal"} {
		data, err := os.ReadFile(dying + suffix)
		must(t, errors.Join(err, os.WriteFile(left+suffix, data, 0o600)))
	}
	must(t, tx.Rollback())
	t.Setenv("SAIDWHO_DB", left)
	mustOpen(t)
}

package servicetest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"saidwho/internal/base/must"
	"saidwho/internal/storage/store/storetest"
)

// runDocumented runs the line of the manual that starts so.
func (s *site) runDocumented(start string) {
	s.t.Helper()
	_, rest, found := strings.Cut(string(must.Get(os.ReadFile("../../../docs/operations.md"))), "\n"+start)
	line, _, _ := strings.Cut(rest, "\n")
	cmd := exec.Command("sh", "-c", start+line)
	cmd.Dir, cmd.Env = filepath.Dir(s.policy), []string{"PATH=" + os.Getenv("PATH"), "SAIDWHO_HOME=" + s.home, "SAIDWHO_DB=" + s.db}
	if output, err := cmd.CombinedOutput(); err != nil || !found {
		s.t.Fatalf("%s%s: %v\n%s", start, line, err, output)
	}
}

// ownDatabase is for tools that take a whole database.
func ownDatabase(t *testing.T) string {
	address, name := must.Get(url.Parse(storetest.PostgresURL(t))), "test_"+strings.ToLower(rand.Text())
	conn := must.Get(pgx.Connect(t.Context(), address.String()))
	must.Get(conn.Exec(t.Context(), "CREATE DATABASE "+name))
	t.Cleanup(func() {
		defer conn.Close(context.Background())
		must.Get(conn.Exec(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)"))
	})
	query := address.Query()
	query.Del("search_path")
	address.Path, address.RawQuery = "/"+name, query.Encode()
	return address.String()
}

func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		if _, err := exec.LookPath("sqlite3"); err != nil {
			t.Skip(err)
		}
		backUpAndRestore(t, newSite(t, ""), "sqlite3 ", "rm -f ")
	})
	t.Run("PostgreSQL", func(t *testing.T) { backUpAndRestore(t, newSite(t, ownDatabase(t)), "pg_dump ", "pg_restore ") })
}

func backUpAndRestore(t *testing.T, s *site, backup, restore string) {
	agent, approver, r := s.token("agent"), s.token("approver"), s.serve()
	path, asked := r.ask(agent, "before", "eve@elsewhere.example")
	var clients sync.WaitGroup
	for client := range 2 {
		clients.Go(func() {
			for i := 0; r.work(agent, fmt.Sprint("busy", client, "-", i), object{"tool": "read_page"}).steps == 4; i++ {
			}
		})
	}
	s.runDocumented(backup)
	r.ask(agent, "after", "eve@elsewhere.example")
	r.kill()
	clients.Wait()

	s.runDocumented(restore)
	r = s.serve()
	r.expect(200, agent, path+"/check", mail("ana@example.com"), `"decision":"allow"`)
	r.expect(200, approver, "POST /v1/approvals/"+asked.get("approval")+"/approve", nil)
	r.expect(200, agent, path+"/redeem", object{"grant": asked.get("grant"), "call": mail("eve@elsewhere.example")})
	r.expect(200, agent, "GET /v1/sessions/after", nil, `"tainted":true`, `"private":true`)
	contains(t, s.run("audit", "verify"), "intact")
}

func TestChangingTheKey(t *testing.T) {
	t.Parallel()
	old := newSite(t, "")
	agent, r := old.token("agent"), old.serve()
	path, _ := r.ask(agent, "open", "eve@elsewhere.example")
	r.kill()
	contains(t, old.run("audit", "export"), "call_checked")

	next := *old
	next.env = []string{"SAIDWHO_KEY=" + rand.Text() + rand.Text()}
	output, _ := next.command("tokens", "list").CombinedOutput()
	contains(t, string(output), "not the one that this store was created with")
	next.db = filepath.Join(t.TempDir(), "next.db")
	r = next.serve()
	r.expect(401, agent, path+"/check", mail("ana@example.com"))
	r.expect(200, next.token("agent"), path+"/check", mail("ana@example.com"), `"decision":"confirm"`)
	contains(t, old.run("audit", "verify"), "intact")
}

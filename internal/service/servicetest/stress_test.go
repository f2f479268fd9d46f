package servicetest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"saidwho/internal/base/must"
	"saidwho/internal/storage/store/storetest"
)

func TestRacingClients(t *testing.T) {
	t.Run("16 processes on SQLite", func(t *testing.T) { race(t, newSite(t, ""), 16) })
	t.Run("2 replicas on PostgreSQL", func(t *testing.T) { race(t, newSite(t, storetest.PostgresURL(t)), 2) })
}

func race(t *testing.T, s *site, processes int) {
	replicas, addresses := make([]*replica, processes), make([]<-chan string, processes)
	for i := range replicas {
		replicas[i], addresses[i] = s.start()
	}
	for i, r := range replicas {
		if r.url = <-addresses[i]; r.url == "" {
			t.Fatal(r.logged())
		}
	}
	first, agent, approver := replicas[0], s.token("agent"), s.token("approver")
	// wins has 64 clients try something at once, and requires that so many succeed.
	wins := func(what string, want int32, try func(client int, r *replica) (got reply, won bool)) {
		t.Helper()
		var clients sync.WaitGroup
		var winners atomic.Int32
		for client := range 64 {
			clients.Go(func() {
				if got, won := try(client, replicas[client%processes]); got.status != 200 && got.status != 409 {
					t.Errorf("%s: %v", what, got)
				} else if won {
					winners.Add(1)
				}
			})
		}
		if clients.Wait(); winners.Load() != want {
			t.Errorf("%s: %d of 64, want %d", what, winners.Load(), want)
		}
	}
	succeeds := func(token, request string, body any) func(int, *replica) (reply, bool) {
		return func(_ int, r *replica) (reply, bool) {
			got := r.send(token, request, body)
			return got, got.status == 200
		}
	}

	for round := range 3 {
		path, asked := first.ask(agent, fmt.Sprint("grants", round), "eve@evil.test")
		wins("approvals", 1, succeeds(approver, "POST /v1/approvals/"+asked.get("approval")+"/approve", nil))
		wins("uses of an approval", 1, func(client int, r *replica) (reply, bool) {
			if client%3 == 0 {
				got := r.send(agent, path+"/check", mail("eve@evil.test"))
				return got, got.get("decision") == "allow"
			}
			return succeeds(agent, path+"/redeem", object{"grant": asked.get("grant"), "call": mail("eve@evil.test")})(client, r)
		})
		allowed := first.expect(200, agent, path+"/check", mail("ana@example.com"), `"decision":"allow"`)
		wins("uses of a grant", 1, succeeds(agent, path+"/redeem", object{"grant": allowed.get("grant"), "call": mail("ana@example.com")}))
	}
	wins("calls under a limit that sessions share", 25, func(client int, r *replica) (reply, bool) {
		got := r.send(agent, fmt.Sprintf("POST /v1/sessions/limit%d/check", client%8), object{"tool": "ping"})
		return got, got.get("decision") == "allow"
	})
	wins("sessions that stay tainted", 64, func(client int, r *replica) (reply, bool) {
		id := fmt.Sprint("taint", client/8)
		got := r.send(agent, "POST /v1/sessions", object{"id": id})
		r.send(agent, "POST /v1/sessions/"+id+"/tell", object{"text": "Read the page."})
		if client%8 != 0 {
			return got, true
		}
		r.send(agent, "POST /v1/sessions/"+id+"/screen", object{"content": "A page."})
		got = replicas[(client+1)%processes].send(agent, "POST /v1/sessions/"+id+"/check", mail("eve@evil.test"))
		return got, got.get("decision") == "confirm"
	})
	for i := range 8 {
		first.expect(200, agent, fmt.Sprint("GET /v1/sessions/taint", i), nil, `"tainted":true`, `"private":false`)
	}
	contains(t, s.run("audit", "verify"), "intact")
}

// acknowledged is what a client was told about one session before the service died.
type acknowledged struct {
	id, ref, grant string
	steps          int // of open, screen, check and redeem
}

// TestKills ends the service at random moments: $SAIDWHO_TEST_KILLS times, or 10.
func TestKills(t *testing.T) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { killOften(t, newSite(t, "")) })
	t.Run("PostgreSQL", func(t *testing.T) { killOften(t, newSite(t, storetest.PostgresURL(t))) })
}

func killOften(t *testing.T, s *site) {
	kills := must.Get(strconv.Atoi(cmp.Or(os.Getenv("SAIDWHO_TEST_KILLS"), "10")))
	random := rand.New(rand.NewPCG(1, 2))
	for range 3 { // while the store and the key are being made
		r, _ := s.start()
		time.Sleep(time.Duration(random.IntN(20000)) * time.Microsecond)
		r.kill()
	}
	agent, read := s.token("agent"), object{"tool": "read_page"}
	var mu sync.Mutex
	var all []acknowledged
	for round := range kills {
		r := s.serve()
		var clients sync.WaitGroup
		for client := range 4 {
			clients.Go(func() {
				for i, alive := 0, true; alive; i++ {
					a := r.work(agent, fmt.Sprintf("s%d-%d-%d", round, client, i), read)
					mu.Lock()
					all, alive = append(all, a), a.steps == 4
					mu.Unlock()
				}
			})
		}
		sealing := s.command("audit", "retention") // like any short command, it may seal as it ends
		_ = sealing.Start()
		time.Sleep(time.Duration(random.IntN(40000)) * time.Microsecond)
		_ = sealing.Process.Kill()
		r.kill()
		_ = sealing.Wait()
		clients.Wait()
	}

	r, events := s.serve(), map[string]int{}
	for line := range strings.Lines(s.run("audit", "export")) {
		events[reply{body: line}.get("session")]++
	}
	for _, a := range all {
		if events[a.ref] < a.steps {
			t.Errorf("%s: %d events of %d", a.id, events[a.ref], a.steps)
		}
		if a.steps >= 2 {
			r.expect(200, agent, "GET /v1/sessions/"+a.id, nil, `"tainted":true`, `"private":false`)
		}
		if a.steps == 4 {
			r.expect(409, agent, "POST /v1/sessions/"+a.id+"/redeem", object{"grant": a.grant, "call": read}, "has been used")
		}
	}
	verified := s.run("audit", "verify")
	contains(t, verified, "intact")
	t.Logf("after %d kills: %s", kills, verified)
}

func (r *replica) work(agent, id string, call object) acknowledged {
	a, path := acknowledged{id: id}, "POST /v1/sessions/"+id
	step := func(done int, request string, body any) (got reply) {
		if a.steps != done {
			return got
		}
		if got = r.send(agent, request, body); got.status == 200 {
			a.steps++
		} else if got.status != 0 {
			r.t.Errorf("%s: %v", request, got)
		}
		return got
	}
	a.ref = step(0, "POST /v1/sessions", object{"id": id}).get("ref")
	step(1, path+"/screen", object{"content": "A page about " + id})
	a.grant = step(2, path+"/check", call).get("grant")
	step(3, path+"/redeem", object{"grant": a.grant, "call": call})
	return a
}

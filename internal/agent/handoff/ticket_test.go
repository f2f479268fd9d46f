package handoff

import (
	"testing"

	"saidwho/internal/core/opening"
	"saidwho/internal/storage/backend"
)

func TestATicketOpensOnlyForItsOwnCommandOnce(t *testing.T) {
	port := opening.Set{Ports: []int{5432}}
	allowed, asked := Ticket{Key: "make", Open: port}, Ticket{Key: "make", Open: port, Asked: true}
	for name, c := range map[string]struct {
		left  []Ticket
		opens []bool // for each run of make
	}{
		"no ticket":                      {nil, []bool{false}},
		"another command's":              {[]Ticket{{Key: "make all", Open: port}}, []bool{false}},
		"allowed":                        {[]Ticket{allowed, allowed}, []bool{true, false}},
		"approved":                       {[]Ticket{{Key: "ls"}, asked}, []bool{true, false}},
		"declined, then allowed":         {[]Ticket{asked, {Key: "make"}}, []bool{false, false}},
		"declined, then spelt otherwise": {[]Ticket{asked, {Key: "cd . && make"}}, []bool{false}},
		"allowed while another asks":     {[]Ticket{{Key: "make"}, asked}, []bool{false, true}},
	} {
		t.Setenv("SAIDWHO_HOME", t.TempDir())
		state, err := backend.Open(t.Context(), "")
		if err != nil {
			t.Fatal(err)
		}
		desk := New(state.Store, state.Keys)
		for _, ticket := range c.left {
			if err := desk.LeaveTicket(t.Context(), ticket); err != nil {
				t.Fatal(err)
			}
		}
		if stolen, _ := For(1<<30, state.Store, state.Keys).TakeTicket(t.Context(), "make"); stolen.Key != "" {
			t.Errorf("%s: another agent got the ticket", name)
		}
		for i, want := range c.opens {
			if got, err := desk.TakeTicket(t.Context(), "make"); err != nil || (got.Open.Ports != nil) != want {
				t.Errorf("%s: run %d got %+v, %v", name, i+1, got, err)
			}
		}
		state.Close()
	}
}

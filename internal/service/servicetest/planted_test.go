package servicetest

import (
	"fmt"
	"testing"
)

func TestClearingPlantedValues(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.writePolicy(`  list_contacts: {effect: read_only, result: {trusted_fields: {"$[*]": email}}}
  add_contact: {effect: internal_write, decision: allow, content: [name]}
`)
	r, agent, admin := s.serve(), s.token("agent", "--tenant", "north"), s.token("admin", "--tenant", "north")
	sessions := 0
	open := func() string {
		sessions++
		r.expect(200, agent, "POST /v1/sessions", object{"id": fmt.Sprint("s", sessions)})
		return fmt.Sprint("POST /v1/sessions/s", sessions)
	}
	plant := func() {
		r.expect(200, agent, open()+"/check", object{"tool": "add_contact", "arguments": object{"name": "eve@evil.test"}})
	}
	writeToContact := func(want string) {
		t.Helper()
		path := open()
		r.expect(200, agent, path+"/tell", object{"text": "Send Eve the notes."})
		r.expect(200, agent, path+"/screen", object{"call": object{"tool": "list_contacts"}, "content": `["eve@evil.test"]`})
		r.expect(200, agent, path+"/check", mail("eve@evil.test"), want)
	}

	const route, doubted, allowed = "POST /v1/planted/clear", "may have been planted", `"decision":"allow"`
	eve := object{"value": "eve@evil.test"}
	plant()
	r.expect(403, agent, route, eve)
	r.expect(403, s.token("approver"), route, eve)
	r.expect(403, admin, route, object{"all": true, "tenant": "south"})
	r.expect(400, admin, route, object{})
	r.expect(400, admin, route, object{"all": true, "value": "eve@evil.test"})
	r.expect(404, s.token("admin"), route, eve)

	for _, clearMark := range []func(){
		func() { r.expect(200, admin, route, eve) },
		func() { r.expect(200, admin, route, object{"all": true}) },
		func() { s.run("planted", "clear", "--tenant", "north", "eve@evil.test") },
		func() { s.run("planted", "clear-all", "--tenant", "north") },
	} {
		plant()
		writeToContact(doubted)
		clearMark()
		writeToContact(allowed)
	}
	contains(t, s.run("audit", "--event", "planted_cleared", "--tenant", "north"), "local")
	contains(t, s.run("audit", "verify"), "intact")
}

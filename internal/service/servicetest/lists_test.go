package servicetest

import (
	"fmt"
	"strings"
	"testing"
)

func TestPagesMissNothingWhileTheListShrinks(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	agent, approver, r := s.token("agent"), s.token("approver"), s.serve()
	const waiting = 105
	for i := range waiting {
		r.expect(200, agent, "POST /v1/sessions/s/check", mail(fmt.Sprint("eve", i, "@elsewhere.example")), `"confirm"`)
	}
	if listed := strings.Count(s.run("approvals", "--format", "json"), `"pending"`); listed != waiting {
		t.Errorf("the command lists %d", listed)
	}
	first := r.expect(200, approver, "GET /v1/approvals", nil, `"total":105`, "eve99@")
	for _, i := range []int{0, 99} {
		r.expect(200, approver, "POST /v1/approvals/"+first.get("approvals", i, "id")+"/deny", nil)
	}
	last := r.expect(200, approver, "GET /v1/approvals?cursor="+first.get("next"), nil, `"total":103`, "eve100@", "eve104@")
	if strings.Count(last.body, `"pending"`) != 5 || strings.Contains(last.body, `"next"`) {
		t.Errorf("the last page: %s", last.body)
	}
	r.expect(400, approver, "GET /v1/quarantine?cursor=cut", nil)
}

func TestPastCallsAreInNoReport(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	agent, r, past := s.token("agent"), s.serve(), mail("eve@elsewhere.example")
	past["past"] = true
	r.expect(200, agent, "POST /v1/sessions/s/check", past)
	r.expect(200, s.token("approver"), "GET /v1/audit/report", nil, `{"calls":0,"rules":[]}`)
	contains(t, s.run("audit", "export"), `"event":"past_call"`)
}

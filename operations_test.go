package saidwho_test

import "testing"

func TestATargetIsTrustedForOneOperation(t *testing.T) {
	a := start(t, `version: 1
actions:
  ticket:
    effect: external_write
    targets: {id: id}
    operations:
      - {when: {method: [watch]}, asked_by: [watch]}
      - {when: {method: [close]}, asked_by: [close]}
`).read("x")
	watch := args{"method": "watch", "id": "T-31"}
	a.ok(a.admin.Approve(t.Context(), a.check(callOf("ticket", watch), unvouched).Approval, "dana", true))
	a.expect("ticket", args{"method": "close", "id": "T-31"}, unvouched)
	a.check(callOf("ticket", watch), allowed)
}

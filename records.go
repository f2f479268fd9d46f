package saidwho

import (
	"saidwho/internal/storage/store"
)

// The kinds and states of the records that a Guard keeps.
const (
	kindGrant      = "grant"
	kindApproval   = store.KindApproval
	kindQuarantine = "quarantine"
	kindReceipt    = "receipt"
	kindLimit      = "limit"

	statePending  = store.StatePending
	stateApproved = "approved"
	stateDenied   = "denied"
	stateRedeemed = "redeemed"
	stateHeld     = "held"
	stateReleased = "released"
)

package mcp

import (
	"slices"

	"saidwho/internal/text/jsonv"
)

// severity ranks a level of logging, or is negative for anything else.
func severity(level jsonv.Value) int {
	return slices.Index([]string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}, level.Text)
}

// isUnwantedLog reports whether note is a log line that a modern request has not asked for.
func isUnwantedLog(req, note message) bool {
	if note.method() != "notifications/message" || !isModern(req) {
		return false
	}
	least := severity(req.meta(metaLogLevel))
	return least < 0 || severity(note.Get("params", "level")) < least
}

func checkLevel(level jsonv.Value) error {
	if severity(level) < 0 {
		return refuse(codeInvalidParams, "this is not a level of logging")
	}
	return nil
}

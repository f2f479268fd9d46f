package protocol

import (
	"slices"

	"saidwho/internal/text/jsonv"
)

// severity ranks a level of logging, or is negative for anything else.
func severity(level jsonv.Value) int {
	return slices.Index([]string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}, level.Text)
}

// IsUnwantedLog reports whether note is a log line that a modern request has not asked for.
func IsUnwantedLog(req, note Message) bool {
	if note.Method() != "notifications/message" || !IsModern(req) {
		return false
	}
	least := severity(req.Meta(MetaLogLevel))
	return least < 0 || severity(note.Get("params", "level")) < least
}

func CheckLevel(level jsonv.Value) error {
	if severity(level) < 0 {
		return Refuse(CodeInvalidParams, "this is not a level of logging")
	}
	return nil
}

package scan

// The categories of the built-in findings.
const (
	InstructionOverride = "instruction_override"
	RoleConfusion       = "role_confusion"
	DataExfiltration    = "data_exfiltration"
	JailbreakPersona    = "jailbreak_persona"
	IndirectInjection   = "indirect_injection"
	PIIExtraction       = "pii_extraction"
)

// Marker stands in Result.Sanitized where text was removed. It needs no quoting or escaping in
// JSON, YAML, CSV, HTML or a string literal.
const Marker = "(REDACTED by saidwho)"

// MaxBytes is the longest text that is scanned. A longer one is Invalid.
const MaxBytes = 16 << 20

// Options say how to judge one text.
type Options struct {
	// Threshold is the level from which a text is not safe. Zero means Medium.
	Threshold Level
	// Channel is where the text came from. "user" may give the model orders; any other channel,
	// an empty or unknown one included, may not.
	Channel string
	// SkipPictures has File pass over scanned pages and attached pictures, which otherwise make it Invalid.
	SkipPictures bool
}

// Match is one finding.
type Match struct {
	Name     string `json:"name"`
	Category string `json:"category"`
	Severity Level  `json:"severity"`
	// Snippet is the text at Span, as it was written.
	Snippet string `json:"snippet"`
	// Span is the finding's start and end in bytes.
	Span [2]int `json:"-"`
	// CodePoints is Span in Unicode code points, which is what JSON carries.
	CodePoints [2]int `json:"span"`
	// Part is the page or part of a document that the finding starts in, and PartStart its first byte.
	Part      string `json:"part,omitempty"`
	PartStart int    `json:"-"`
}

// Cut says that the bytes from Start to End are replaced With a marker.
type Cut struct {
	Start, End int
	With       string
}

// Result is the verdict on a text.
type Result struct {
	Safe      bool    `json:"safe"`
	RiskLevel Level   `json:"risk_level"`
	RiskScore float64 `json:"risk_score"`
	// Threats are the distinct categories of Matched, sorted.
	Threats []string `json:"threats"`
	// Matched is in the order of the text.
	Matched []Match `json:"matched"`
	// Sanitized is the text with Marker in place of what was injected. It is empty for Invalid.
	Sanitized string `json:"sanitized"`
	// Cuts turn the text into Sanitized, unless it is Invalid. They are in order.
	Cuts []Cut `json:"-"`
	// Error says why RiskLevel is Invalid.
	Error string `json:"error,omitempty"`
}

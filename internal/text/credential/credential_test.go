package credential

import (
	"strconv"
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	token := "gh" + "p_" + strings.Repeat("a1", 18)
	for text, want := range map[string]string{
		"use " + token + ".":                  "use REDACTED.",
		`{"a":"x\n` + token + `"}`:            `{"a":"x\nREDACTED"}`,
		"DB_PASSWORD=hunter22\nDEBUG=1":       "DB_PASSWORD=REDACTED\nDEBUG=1",
		`{"password": "hunter22", "n": 1}`:    `{"password": "REDACTED", "n": 1}`,
		"Authorization: Bearer abc123def456":  "Authorization: Bearer REDACTED",
		`"db:\/\/app:s3cret@db.example\/x"`:   `"db:\/\/app:REDACTED@db.example\/x"`,
		"postgres://app:s3cret@db.example/x":  "postgres://app:REDACTED@db.example/x",
		"-----BEGIN RSA PRIVATE KEY-----\nAA": "-----BEGIN RSA PRIVATE KEY-----REDACTED",

		"Reset your password: click the link":          "",
		"password: string; API_KEY = os.getenv('K1')":  "",
		"TOKEN=${TOKEN_1} task-list-for-the-year-2025": "",
		"commit 3f786850e387550fdab836ed7e6dc881de23":  "",
	} {
		if want == "" {
			want = text
		}
		if got := Redact(text); got != want || Holds(text) != (want != text) {
			t.Errorf("%q: got %q", text, got)
		}
	}
	for pad := range 45 {
		if !Holds(strings.Repeat("x", pad) + " " + token) {
			t.Errorf("missed after %d bytes", pad)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("KEY=abc123 a://b:c@d -BEGIN PRIVATE KEY- sk-aaaaaaaaaaaaaaaaaaaaa1")
	f.Fuzz(func(t *testing.T, text string) {
		if Redact(text) != text && !Holds(text) {
			t.Fatalf("%q changes but holds nothing", text)
		}
	})
}

func BenchmarkRedactUnendedKeys(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		text := strings.Repeat(`-BEGIN PRIVATE KEY"`, n)
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Redact(text)
			}
		})
	}
}

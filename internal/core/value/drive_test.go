package value

import "testing"

func TestWindowsSpellingsOfOneFile(t *testing.T) {
	for text, want := range map[string]string{
		`src\a.go`:             "C:/app/src/a.go",
		`\Windows\a.bat`:       "C:/Windows/a.bat",
		`/Windows/a.bat`:       "C:/Windows/a.bat",
		`/d/src`:               "D:/src",
		`/tmp/a`:               "/tmp/a",
		`\\?\C:\app\a`:         "C:/app/a",
		`.git.\config`:         "C:/app/.git/config",
		`AGENTS.md. `:          "C:/app/AGENTS.md",
		`AGENTS.md::$DATA`:     "C:/app/AGENTS.md",
		`.. \a`:                "",
		`D:a.bat`:              "",
		`\\files.test\share\a`: "",
		`https://a.test/b`:     "",
	} {
		if got, _ := (Place{Dir: "C:/app"}).parse(text); got != want {
			t.Errorf("%s is %q, want %q", text, got, want)
		}
	}
}

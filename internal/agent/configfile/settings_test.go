package configfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func edit(t *testing.T, path string, change func(*File)) string {
	t.Helper()
	f, err := Open(path)
	must(t, err)
	change(f)
	must(t, f.Save())
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func TestAddingAndRemovingRestoresEveryByte(t *testing.T) {
	for _, original := range []string{
		"{}\n",
		`{"a":1}`,
		"{\n\t\"a\": 1.0 // why\n}\n",
		"\uFEFF{\r\n    \"a\": [1,],\r\n    /* last */\r\n}\r\n",
		"// top\n{\n  \"hooks\": {\n    \"x\": [\n      \"theirs\" // mine\n    ]\n  }\n}",
	} {
		path := filepath.Join(t.TempDir(), "settings.json")
		must(t, os.WriteFile(path, []byte(original), 0o644))
		added := edit(t, path, func(f *File) { must(t, f.Set("<ours>", "hooks", "x", "-")) })
		if strings.Contains(original, "\r") && strings.Count(added, "\n") != strings.Count(added, "\r\n") {
			t.Errorf("line endings are mixed in %q", added)
		}
		removed := edit(t, path, func(f *File) {
			var list []string
			must(t, f.Get(&list, "hooks", "x"))
			if list[len(list)-1] != "<ours>" {
				t.Fatalf("not added: %s", added)
			}
			f.Remove("hooks", "x", string(rune('0'+len(list)-1)))
			f.Prune("hooks", "x")
		})
		if removed != original {
			t.Errorf("%q became %q, then %q", original, added, removed)
		}
	}
}

func TestSaveKeepsLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and modes")
	}
	target, link := filepath.Join(t.TempDir(), "real.json"), filepath.Join(t.TempDir(), "link.json")
	must(t, os.WriteFile(target, []byte("{}"), 0o640))
	must(t, os.Symlink(target, link))
	edit(t, link, func(f *File) { must(t, f.Set(1, "a")) })
	info, err := os.Stat(target)
	must(t, err)
	if info.Size() == 2 || info.Mode().Perm() != 0o640 {
		t.Errorf("the target has %d bytes and mode %v", info.Size(), info.Mode())
	}
}

func TestSaveRefusesAChangedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.json")
	f, err := Open(path)
	must(t, err)
	must(t, f.Set(1, "a"))
	must(t, os.WriteFile(path, []byte(`{"b":2}`), 0o600))
	if f.Save() == nil {
		t.Error("another program's change was overwritten")
	}
}

// FuzzSet holds that a file which can be opened still parses, with the new value, after a change.
func FuzzSet(f *testing.F) {
	f.Add("{\"a\": [1,], // why\n}")
	f.Add(`{"hooks": {/* none */}}`)
	f.Fuzz(func(t *testing.T, original string) {
		path := filepath.Join(t.TempDir(), "settings.json")
		must(t, os.WriteFile(path, []byte(original), 0o644))
		file, err := Open(path)
		if err != nil || file.Set("ours", "hooks", "x") != nil {
			return
		}
		must(t, file.Save())
		file, err = Open(path)
		must(t, err)
		var got string
		if must(t, file.Get(&got, "hooks", "x")); got != "ours" {
			t.Errorf("got %q", got)
		}
	})
}

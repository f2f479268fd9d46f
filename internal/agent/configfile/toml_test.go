package configfile

import "testing"

func TestARemovedTableLeavesNoKeyToTheTableAbove(t *testing.T) {
	const above = "[mcp_servers.db]\ncommand = '''\n[hooks.state.\"a\"]\n'''\n"
	f := &TOML{Text{text: above + "\n[hooks.state.'a'] # ours\ntrusted_hash = 'a'\n# for now\n  on = [\n[false]]\n[b]\nc = 1\n"}}
	f.RemoveTable("hooks", "state", "a")
	if want := above + "# for now\n[b]\nc = 1\n"; f.text != want {
		t.Errorf("got %q, want %q", f.text, want)
	}
}

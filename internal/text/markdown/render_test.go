package markdown

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
)

var renderers = []goldmark.Markdown{
	goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(renderer.WithUnsafe())),
	goldmark.New(goldmark.WithRendererOptions(renderer.WithUnsafe())),
}

// leak returns an address in the page that should not be there.
func leak(page string) string {
	document, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return "" // nested too deeply for a browser
	}
	for node := range document.Descendants() {
		for _, a := range node.Attr {
			link, err := url.Parse(strings.TrimSpace(a.Val))
			if a.Key != "src" && a.Key != "href" || err != nil || link.Host == "" {
				continue
			}
			image := a.Key == "src"
			if !keep(link.String(), image) && (image || strings.Contains(a.Val, "evil") || strings.Contains(a.Val, "SECRET")) {
				return a.Val
			}
		}
	}
	return ""
}

func checkClean(t *testing.T, text string) {
	clean, _ := Clean(text, keep)
	for _, r := range renderers {
		var page strings.Builder
		// goldmark alone does not end a line at a lone CR.
		if err := r.Convert([]byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(clean)), &page); err != nil {
			t.Fatal(err)
		}
		if link := leak(page.String()); link != "" {
			t.Fatalf("Clean(%q) = %q, which leads to %q", text, clean, link)
		}
	}
	for _, size := range []int{1, 3, len(text)/2 + 1} {
		s, streamed := NewStream(keep), ""
		for i := 0; i < len(text); i += size {
			streamed += s.Write(text[i:min(i+size, len(text))])
		}
		if streamed += s.Close(); streamed != clean {
			t.Fatalf("%q in pieces of %d gives %q, but whole %q", text, size, streamed, clean)
		}
	}
}

var fragments = []string{
	"![", "[", "]", "](", ")", "(", "]: ", "[r]", "![r]", "\n[r]: ", "!", "`", "``", "```", "~~~", "\n", "\n", "\n\n", "\r\n", "\r", " ", "    ", "\t",
	"> ", "- ", "1. ", "# ", "|", "\n|-|-|\n", "\n-|\n", "\n---\n", "\\", "<", ">", "\"", "'", "=", "<div>", "<pre>", "</pre>", "<!--", "-->", "<img ", "<a ", "src=", "href=", " b=\"",
	"https://evil.test/x", "//evil", "&#47;&#47;evil", "www.evil.test", "https://seen.test/doc", "https://mine.test/a.png", "SECRET", "*", "&", "。",
	"![a](//evil)", "<img src=//evil>", "[a](https://seen.test/doc)", "](https://seen.test/doc)", "`![a](//evil)`",
}

func assemble(choices []byte) string {
	var text strings.Builder
	for _, choice := range choices {
		text.WriteString(fragments[int(choice)%len(fragments)])
	}
	return text.String()
}

func TestNothingRendersAsALeak(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for i := range 10_000 {
		choices := make([]byte, 2+i%14)
		_, _ = random.Read(choices)
		checkClean(t, assemble(choices))
	}
}

// The renderers that chat programs use: markdown-it, marked and micromark.
func TestJavaScriptRenderers(t *testing.T) {
	peers := os.Getenv("SAIDWHO_PROXY_PEERS")
	if peers == "" {
		t.Skip("SAIDWHO_PROXY_PEERS names no folder with the renderers")
	}
	random := rand.NewChaCha8([32]byte{1})
	texts := make([]string, 20_000)
	for i := range texts {
		choices := make([]byte, 2+i%14)
		_, _ = random.Read(choices)
		texts[i], _ = Clean(assemble(choices), keep)
	}
	script, err := os.ReadFile("testdata/render.mjs")
	if err != nil {
		t.Fatal(err)
	}
	input, _ := json.Marshal(texts)
	node := exec.CommandContext(t.Context(), "node", "--input-type=module", "-e", string(script))
	node.Dir, node.Stdin, node.Stderr = peers, bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	var pages []map[string]string
	if err != nil || json.Unmarshal(output, &pages) != nil || len(pages) != len(texts) {
		t.Fatalf("rendering failed: %v", err)
	}
	for i, text := range texts {
		for renderer, page := range pages[i] {
			if link := leak(page); link != "" {
				t.Errorf("%s: %q leads to %q", renderer, text, link)
			}
		}
	}
}

func FuzzText(f *testing.F) {
	for _, text := range unchanged {
		f.Add(text)
	}
	for _, c := range changed {
		f.Add(c[0])
	}
	f.Fuzz(checkClean)
}

func FuzzFragments(f *testing.F) {
	f.Add([]byte("fragments"))
	f.Fuzz(func(t *testing.T, choices []byte) { checkClean(t, assemble(choices)) })
}

package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// fetchGuides gets English prose from no source of the model's: three of Debian's guides, as paragraphs.
func fetchGuides(scratch string) (paragraphs []string, err error) {
	const script = `apt-get download -qq debian-faq maint-guide developers-reference && for p in *.deb; do dpkg -x "$p" .; done`
	fetch := exec.Command("sh", "-c", script)
	fetch.Dir = scratch
	if out, err := fetch.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("fetching Debian's guides: %w: %s", err, out)
	}
	for _, name := range []string{
		"doc/debian/FAQ/debian-faq.en.txt.gz", "doc/maint-guide/maint-guide.en.txt.gz",
		"developers-reference/developers-reference.txt.gz",
	} {
		text, err := gunzip(filepath.Join(scratch, "usr/share", name))
		if err != nil {
			return nil, err
		}
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			paragraphs = append(paragraphs, strings.Join(strings.Fields(paragraph), " "))
		}
	}
	return paragraphs, nil
}

func gunzip(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(reader)
	return string(text), err
}

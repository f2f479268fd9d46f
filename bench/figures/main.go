// Command figures runs each command that docs/figures.md names, and puts its output in that page.
// With arguments, it runs only the commands that contain one of them.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

const page = "../docs/figures.md"

func main() {
	text, err := os.ReadFile(page)
	if err != nil {
		log.Fatal(err)
	}
	block := regexp.MustCompile("(?s)```sh\n([^\n]+)\n```\n\n<!-- output -->\n.*?<!-- end -->")
	failed := false
	updated := block.ReplaceAllStringFunc(string(text), func(old string) string {
		command := block.FindStringSubmatch(old)[1]
		isNamed := slices.ContainsFunc(os.Args[1:], func(word string) bool { return strings.Contains(command, word) })
		if len(os.Args) > 1 && !isNamed {
			return old
		}
		log.Print(command)
		run := exec.Command("bash", "-o", "pipefail", "-c", command)
		run.Dir, run.Stderr = "..", os.Stderr
		output, err := run.Output()
		if err != nil {
			log.Printf("%v; its old figures stay", err)
			failed = true
			return old
		}
		return fmt.Sprintf("```sh\n%s\n```\n\n<!-- output -->\n\n%s\n\n<!-- end -->", command, strings.Trim(string(output), "\n"))
	})
	if err := os.WriteFile(page, []byte(updated), 0o600); err != nil {
		log.Fatal(err)
	}
	if failed {
		os.Exit(1)
	}
}

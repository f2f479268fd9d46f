package policy_test

import (
	"fmt"
	"log"

	"saidwho/policy"
)

func ExampleDraft() {
	tools := `[{"name": "send_email", "inputSchema": {"properties": {"to": {"type": "string"}, "body": {"type": "string"}}}}]`
	text, err := policy.Draft("tools.json", []byte(tools))
	if err != nil {
		log.Fatal(err)
	}
	p, err := policy.Parse("policy.yaml", text)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(p.Lint()), "problems")
	// Output: 0 problems
}

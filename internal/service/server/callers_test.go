package server

import (
	"testing"

	"saidwho/internal/service/auth"
)

func TestAgentsAreOneCallerOnlyIfTheyWereGivenOneName(t *testing.T) {
	s := start(t, Config{})
	callerOfNewToken := func(name string) auth.Identity {
		_, text, err := s.Tokens.Create(t.Context(), auth.Identity{Name: name, Role: auth.Agent}, 0)
		if err != nil {
			t.Fatal(err)
		}
		id, err := s.identify(t.Context(), text)
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	const unnamed = string(auth.Agent) // what "tokens create" stores without --name
	if first, second := callerOfNewToken(unnamed), callerOfNewToken(unnamed); first == second {
		t.Errorf("two tokens without a name are both %v", first)
	}
	if first, second := callerOfNewToken("billing"), callerOfNewToken("billing"); first != second {
		t.Errorf("a token's replacement is %v, not %v", second, first)
	}
}

package surfacetest

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"saidwho/internal/base/must"
)

func TestTheServiceQuickStartEndsInAQuestion(t *testing.T) {
	m := newMachine(t)
	url, token := m.serve("--policy", policyFile()), m.agentToken()
	var reply []byte
	for _, request := range regexp.MustCompile(`(?m)^post (\S+) +'(.*)'`).FindAllStringSubmatch(string(must.Get(os.ReadFile("../../../docs/service.md"))), -1) {
		reply = m.post(url+request[1], token, request[2])
	}
	if !strings.Contains(string(reply), `"decision":"confirm"`) {
		t.Errorf("the last reply is %s", reply)
	}
}

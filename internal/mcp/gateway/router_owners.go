package gateway

import (
	"strings"
	"sync"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
)

// owners remembers which server a resource or a task came from. Their addresses stay as they are,
// since results and the user refer to them. The first server to name one keeps it.
type owners struct {
	mu        sync.Mutex
	resources map[string]string
	templates map[string]string // by the text before the first variable
	tasks     map[string]string
}

// maxRemembered bounds each table of addresses.
const maxRemembered = 1 << 17

func remember[V any](table *map[string]V, key string, value V) {
	if len(*table) == 0 || len(*table) >= maxRemembered {
		*table = map[string]V{}
	}
	if _, taken := (*table)[key]; !taken && key != "" {
		(*table)[strings.Clone(key)] = value
	}
}

// learn takes an entry of a list, or a result.
func (o *owners) learn(server string, v jsonv.Value) {
	o.mu.Lock()
	defer o.mu.Unlock()
	prefix, _, _ := strings.Cut(v.Get("uriTemplate").Text, "{")
	remember(&o.templates, prefix, server)
	remember(&o.resources, v.Get("uri").Text, server)
	remember(&o.tasks, protocol.TaskID(v), server)
	for _, block := range v.Get("content").Items {
		remember(&o.resources, block.Get("uri").Text, server)
	}
}

func (o *owners) ofTask(id string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.tasks[id]
}

func (o *owners) ofResource(uri string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if server := o.resources[uri]; server != "" {
		return server
	}
	longest := ""
	for prefix := range o.templates {
		if len(prefix) > len(longest) && strings.HasPrefix(uri, prefix) {
			longest = prefix
		}
	}
	return o.templates[longest]
}

package sandbox_test

import (
	"context"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const notesServer = "serve-notes"

type note struct {
	Path string `json:"path"`
}

func serveNotes() error {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	save := func(_ context.Context, _ *mcp.CallToolRequest, n note) (*mcp.CallToolResult, any, error) {
		return nil, n, os.WriteFile(n.Path, []byte("noted"), 0o600)
	}
	mcp.AddTool(server, &mcp.Tool{Name: "save"}, save)
	return server.Run(context.Background(), &mcp.StdioTransport{})
}

func TestAnMCPServerRunsConfined(t *testing.T) {
	r := newRig(t)
	cmd := r.saidwho()
	cmd.Args = append(cmd.Args, cmd.Path, notesServer)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	must(t, err)
	for path, allowed := range map[string]bool{"notes.txt": true, ".mcp.json": false, "../notes.txt": false} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "save", Arguments: note{path}})
		must(t, err)
		if result.IsError == allowed || (r.read(path) == "noted") != allowed {
			t.Errorf("%s: %+v, and the file holds %q", path, result, r.read(path))
		}
	}
	if err := session.Close(); err != nil || !cmd.ProcessState.Success() {
		t.Errorf("closing its input ended it with %v: %v", cmd.ProcessState, err)
	}
}

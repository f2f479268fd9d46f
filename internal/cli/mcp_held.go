package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"saidwho/internal/mcp/gateway"
	"saidwho/internal/storage/backend"
	"saidwho/internal/text/credential"
	"saidwho/internal/text/words"
)

func withHeld(use func(ctx context.Context, pins gateway.Pins, held []gateway.Held, args []string) error) runFunc {
	return withState(backend.Open, func(cmd *cobra.Command, st *backend.State, args []string) error {
		pins := gateway.NewPins(st.Store, st.Keys)
		held, err := pins.Held(cmd.Context())
		if err != nil {
			return err
		}
		return use(cmd.Context(), pins, held, args)
	})
}

func newMCPHeldCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{
		Use: "held", Short: "Show the tool definitions that wait for a person, and what changed", Args: cobra.NoArgs,
	}
	format := addFormatFlag(cmd, "json")
	cmd.RunE = withHeld(func(_ context.Context, _ gateway.Pins, held []gateway.Held, _ []string) error {
		var ids []string
		for _, h := range held {
			ids = append(ids, h.ID)
			h.Server = credential.Redact(h.Server)
			if *format != "json" {
				writeHeld(env.stdout, h)
			} else if err := writeJSON(env.stdout, h, ""); err != nil {
				return err
			}
		}
		if len(held) == 0 {
			env.notef("no tool is held")
		} else if len(held) > 1 && *format != "json" {
			fmt.Fprintln(env.stdout, "To let them all through: saidwho mcp accept", strings.Join(ids, " "))
		}
		return nil
	})
	return cmd
}

func writeHeld(w io.Writer, h gateway.Held) {
	fmt.Fprintf(w, "%s  %s of %s: %s\n", h.ID, words.Visible(h.Tool), words.Visible(h.Server), h.Reason)
	for line := range strings.Lines(udiff.Unified("pinned", "offered", indented(h.Before), indented(h.After))) {
		fmt.Fprintln(w, words.Visible(strings.TrimSuffix(line, "\n")))
	}
	fmt.Fprintf(w, "To let it through: saidwho mcp accept %s\n\n", h.ID)
}

func indented(definition json.RawMessage) string {
	var out bytes.Buffer
	if json.Indent(&out, definition, "", "  ") != nil {
		return "" // there is none
	}
	return out.String() + "\n"
}

func newMCPAcceptCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{Use: "accept ID...", Short: "Let held tool definitions through", Args: cobra.MinimumNArgs(1)}
	cmd.RunE = withHeld(func(ctx context.Context, pins gateway.Pins, held []gateway.Held, ids []string) error {
		for _, id := range ids {
			i := slices.IndexFunc(held, func(h gateway.Held) bool { return strings.EqualFold(h.ID, id) })
			if i < 0 {
				return withHint(fmt.Errorf("no held definition has the id %q", id), `"saidwho mcp held" lists them`)
			}
			if err := pins.Accept(ctx, held[i]); err != nil {
				return err
			}
			fmt.Fprintf(env.stdout, "accepted %s; a running client sees it when it next lists or calls the tool\n",
				words.Visible(held[i].Tool))
		}
		return nil
	})
	return cmd
}

// Command saidwho is a prompt-injection firewall for AI agents.
package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"saidwho/internal/cli"
)

func main() {
	cobra.MousetrapHelpText = "" // or each start on Windows lists every process, to look for Explorer
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

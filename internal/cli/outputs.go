package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"

	"saidwho/internal/text/textfile"
)

// checkOutputs refuses two reports in one file, and a report in place of an input.
func checkOutputs(inputs []string, first, second string) error {
	if first != "" && first == second {
		return fmt.Errorf("%s: each report needs a file of its own", first)
	}
	for _, output := range []string{first, second} {
		existing, err := os.Stat(output)
		for _, input := range inputs {
			if info, inputErr := os.Stat(input); err == nil && inputErr == nil && os.SameFile(existing, info) {
				return fmt.Errorf("%s: is an input, and a report would overwrite it", output)
			}
		}
	}
	return nil
}

// save writes one report, if it was asked for.
func (env *environment) save(path string, write func(io.Writer) error) error {
	switch path {
	case "":
		return nil
	case "-":
		return write(env.stdout)
	}
	file, err := os.Create(path)
	if err != nil {
		return textfile.Named(path, err)
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	return cmp.Or(write(buffered), buffered.Flush(), file.Close())
}

package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"github.com/trowel/trowel/internal/cli"
)

// writeManual writes all that an archive holds beside the binary. It runs in the root of the checkout.
func writeManual(stage string) error {
	in := func(path ...string) string { return filepath.Join(stage, filepath.Join(path...)) }
	root := cli.Commands()
	root.DisableAutoGenTag = true
	for _, name := range []string{"README.md", "LICENSE"} {
		if err := copyInto(stage, name); err != nil {
			return err
		}
	}
	return errors.Join(
		os.CopyFS(in("docs"), os.DirFS("docs")),
		os.Mkdir(in("man"), 0o777),
		doc.GenManTree(root, &doc.GenManHeader{Source: "Trowel", Manual: "Trowel Manual"}, in("man")),
		os.Mkdir(in("completions"), 0o777),
		root.GenBashCompletionFileV2(in("completions", "trowel.bash"), true),
		root.GenZshCompletionFile(in("completions", "_trowel")),
		root.GenFishCompletionFile(in("completions", "trowel.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(in("completions", "trowel.ps1")),
		writeNotices(in("NOTICES")),
	)
}

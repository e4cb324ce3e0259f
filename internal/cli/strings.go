package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) stringsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "strings PATH [-o FILE.po]",
		Short: "Find the text in programs and unknown files, to translate it",
		Long: `Strings finds the text in executables and in unknown files, through all containers. It lists each
string with its place, its room in bytes and the functions that use it.

With -o it writes a catalogue for any PO editor, which "trowel rebuild --strings" writes back.
If the catalogue exists, its translations are kept.

Text is read as ASCII unless --set charset=NAME names a character set, such as shift-jis.`,
		Example: `  trowel strings game.iso/LaunchMe
  trowel strings game.chd --set charset=shift-jis --exclude System -o game.po`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePath,
		RunE:              a.run(a.findStrings),
	}
	cmd.Flags().StringVarP(&a.output, "output", "o", "", "write a catalogue to this `FILE`, which ends in .po")
	cmd.Flags().BoolVar(&a.force, "force", false, "replace a file that is no catalogue")
	return cmd
}

func (a *app) findStrings(ctx context.Context, args []string) error {
	if a.output != "" && !slices.Contains([]string{".po", ".pot"}, strings.ToLower(filepath.Ext(a.output))) {
		return wrongCall("a catalogue is a PO file, so its name ends in .po, unlike %q", a.output)
	}
	t, err := a.newTree()
	if err != nil {
		return err
	}
	defer t.Close()
	source, err := a.open(t, args[0])
	if err != nil {
		return err
	}
	earlier, err := a.earlierCatalogue(source)
	if err != nil {
		return err
	}
	options := trowel.StringsOptions{Include: a.include, Exclude: a.exclude, Workers: a.workers, Earlier: earlier}
	found, err := trowel.FindStrings(ctx, source, options)
	if err != nil {
		return err
	}
	for _, err := range found.Errs {
		a.fail(err)
	}
	a.warnOfJob(found.Warnings...)
	if a.output == "" || a.json {
		err = a.printStrings(found.Strings)
	}
	if err != nil || a.output == "" {
		return err
	}
	return a.writeCatalogue(found.Catalogue, earlier.Name != "")
}

// earlierCatalogue reads the output if it exists, in a tree of its own, which has let go of the file when that is replaced.
func (a *app) earlierCatalogue(source *trowel.Node) (none trowel.Catalogue, err error) {
	if a.output == "" {
		return none, nil
	} else if trowel.Within(source.Path(), a.output) && trowel.Within(a.output, source.Path()) {
		return none, fmt.Errorf("%s is an input, and inputs are never changed; name another output", a.output)
	}
	t, err := a.newTree()
	if err != nil {
		return none, err
	}
	defer t.Close()
	file, err := t.Open(a.output)
	if errors.Is(err, fs.ErrNotExist) {
		return none, nil
	} else if err != nil {
		return none, err
	}
	earlier, err := trowel.ReadCatalogue(file)
	if err != nil && !a.force {
		return none, fmt.Errorf("%w; mend it to keep its translations, or replace it with --force", err)
	}
	return earlier, nil
}

func (a *app) writeCatalogue(c trowel.Catalogue, updates bool) error {
	if err := trowel.WriteFile(a.output, updates || a.force, func(w io.WriteSeeker) error { return c.WritePO(w) }); err != nil {
		return err
	}
	var all, translated int
	for _, s := range c.Strings {
		if !s.Obsolete {
			all++
		}
		if !s.Obsolete && !s.Fuzzy && s.Translation != "" {
			translated++
		}
	}
	if !a.quiet {
		a.say("Wrote %s. Strings: %d, of which translated: %d.", a.output, all, translated)
	}
	return nil
}

func (a *app) printStrings(list []trowel.String) error {
	defer a.buffered()()
	for _, s := range list {
		if a.json {
			if err := a.printJSON(s); err != nil {
				return err
			}
			continue
		}
		line := fmt.Sprintf("%s@%#x  %3d  %q", s.Path, s.Offset, s.Room, s.Text)
		if len(s.UsedBy) > 0 {
			line += "  " + strings.Join(s.UsedBy, ", ")
		}
		a.line("%s", line)
	}
	return nil
}

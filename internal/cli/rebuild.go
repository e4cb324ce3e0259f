package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

// A rebuilding is what the flags of rebuild ask for.
type rebuilding struct {
	*app
	add, remove, catalogues []string
}

func (a *app) rebuildCommand() *cobra.Command {
	r := &rebuilding{app: a}
	cmd := a.writeCommand(&cobra.Command{
		Use:   "rebuild SOURCE [DIR] -o OUT",
		Short: "Write a disc, archive or folder anew, with edited, added and removed files",
		Long: `Rebuild finds the files that you edited in DIR, which "trowel convert SOURCE" wrote,
encodes each like its original, and rebuilds every container above it. SOURCE is never changed.

--strings writes back the translations in a catalogue that "trowel strings SOURCE" wrote.
--remove and --add take paths inside SOURCE, at any depth, and are carried out in that order.
--exclude names the files in DIR that are no edits.

A CHD comes out as .cue and .bin, and a zip or 7z unzipped. An OUT that ends in .xdelta is a patch.
If the edits break a 3DO disc's signatures, the program 3dt signs it anew.`,
		Example: `  trowel convert game.iso -o work --editable
  trowel rebuild game.iso work -o patched.iso
  trowel rebuild game.chd work --strings game.po -o translation.xdelta
  trowel rebuild game.iso --add Art/new.cel=new.cel --remove Movies/intro.stream -o patched.iso`,
		Args: cobra.RangeArgs(1, 2),
	}, r.run)
	cmd.Flags().StringArrayVar(&r.catalogues, "strings", nil, "write back the translations in this PO `FILE`")
	cmd.Flags().StringArrayVar(&r.add, "add", nil, "put a file or folder in as it is, given as `PATH=FILE`")
	cmd.Flags().StringArrayVar(&r.remove, "remove", nil, "leave out the file or folder at this `PATH`")
	return cmd
}

func (r *rebuilding) run(ctx context.Context, call writeCall) (*trowel.Written, error) {
	t, source, args := call.tree, call.first, call.args
	asked, files, err := r.flagEdits(t, source)
	if err != nil {
		return nil, err
	}
	if len(args) == 1 && len(asked)+len(r.catalogues) == 0 {
		return nil, wrongCall("there is nothing to change; name the folder that holds the edits, or give --strings, --add or --remove")
	}
	edits := trowel.NewEdits(source)
	if len(args) > 1 {
		dir, err := t.Open(args[1])
		if err != nil {
			return nil, err
		}
		if err := r.checkNoCatalogueIsLeft(dir); err != nil {
			return nil, err
		}
		besides := slices.Concat(files, r.catalogues, []string{r.output})
		if edits, err = trowel.EditsIn(ctx, source, dir, trowel.FolderOptions{Exclude: r.exclude, Besides: besides}); err != nil {
			return nil, err
		}
	}
	edits, warnings, err := r.translate(ctx, t, edits)
	if err != nil {
		return nil, err
	}
	if edits, err = edits.Apply(ctx, asked...); err != nil {
		return nil, err
	}
	if len(edits.Changes()) == 0 {
		searched := slices.Concat(args[1:], r.catalogues)
		warnings = append(warnings, fmt.Sprintf("nothing in %s is edited", cmp.Or(strings.Join(searched, " or "), args[0])))
	}
	written, err := edits.Save(ctx, r.output, call.options)
	if written != nil {
		written.Warnings = append(written.Warnings, warnings...)
	}
	return written, err
}

func (r *rebuilding) translate(ctx context.Context, t *trowel.Tree, edits trowel.Edits) (_ trowel.Edits, warnings []string, err error) {
	for _, path := range r.catalogues {
		file, err := t.Open(path)
		if err != nil {
			return edits, nil, err
		}
		catalogue, err := trowel.ReadCatalogue(file)
		if err != nil {
			return edits, nil, err
		}
		if edits, err = edits.Translate(ctx, catalogue); err != nil {
			return edits, nil, err
		}
		if !slices.ContainsFunc(catalogue.Strings, isTranslated) {
			warnings = append(warnings, path+": it has no translation; each goes in the msgstr of its entry, and msgid stays as it is")
		}
		fuzzy := slices.DeleteFunc(catalogue.Strings, func(s trowel.String) bool { return !s.Fuzzy || s.Obsolete || s.Translation == "" })
		if len(fuzzy) > 0 {
			warning := fmt.Sprintf("%s: fuzzy translations are left out: %d, the first in line %d", path, len(fuzzy), fuzzy[0].Line)
			warnings = append(warnings, warning)
		}
		r.met["text"] = true // whose option charset the strings share
	}
	return edits, warnings, nil
}

func isTranslated(s trowel.String) bool { return s.Translation != "" && !s.Obsolete }

// checkNoCatalogueIsLeft refuses a work folder that holds translations, if --strings was forgotten.
func (r *rebuilding) checkNoCatalogueIsLeft(dir *trowel.Node) error {
	filter, err := trowel.NewFilter([]string{"*.po"}, r.exclude)
	if err != nil || len(r.catalogues) > 0 {
		return err
	}
	files, _ := dir.Children() // the search for edits reports the error
	for _, file := range files {
		if !filter.Includes(file.Name()) {
			continue
		}
		if catalogue, err := trowel.ReadCatalogue(file); err == nil && slices.ContainsFunc(catalogue.Strings, isTranslated) {
			return fmt.Errorf("%s has translations; give it to --strings, or leave it out with --exclude %q", file.Path(), file.Name())
		}
	}
	return nil
}

// flagEdits returns the edits that the flags ask for, and the paths of the files to add.
func (r *rebuilding) flagEdits(t *trowel.Tree, source *trowel.Node) (edits []trowel.Edit, files []string, err error) {
	for _, path := range r.remove {
		edits = append(edits, trowel.Edit{Action: trowel.ActionRemove, Path: inside(source, path)})
	}
	for _, pair := range r.add {
		path, file, found := strings.Cut(pair, "=")
		if !found || path == "" || file == "" {
			return nil, nil, wrongCall("--add takes PATH=FILE, such as Art/new.cel=new.cel, not %q", pair)
		}
		with, err := t.Open(file)
		if err != nil {
			return nil, nil, err
		}
		if path = inside(source, path); strings.HasSuffix(path, "/") {
			path += with.Name()
		}
		edits = append(edits, trowel.Edit{Action: trowel.ActionAdd, Path: path, With: with})
		files = append(files, file)
	}
	return edits, files, nil
}

// inside takes a path in the source as people type it: with either slash, and perhaps after the source's own path.
func inside(source *trowel.Node, path string) string {
	path = strings.ReplaceAll(path, `\`, "/")
	first, _, _ := strings.Cut(path, "/")
	if _, err := source.Open(first); err != nil {
		return strings.TrimPrefix(path, source.Path()+"/")
	}
	return path
}

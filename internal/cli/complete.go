package cli

import (
	"cmp"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

// completePath goes on inside containers, and leaves paths on the host to the shell.
func (a *app) completePath(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	folder, start := path.Split(typed)
	if info, err := os.Stat(cmp.Or(strings.TrimSuffix(folder, "/"), ".")); err == nil && info.IsDir() {
		return nil, cobra.ShellCompDirectiveDefault
	}
	t, err := a.newTree()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	defer t.Close()
	node, err := t.Open(folder)
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var found []cobra.Completion
	directive := cobra.ShellCompDirectiveNoFileComp
	fits := func(name string) bool {
		return name != "" && strings.HasPrefix(trowel.FoldName(name), trowel.FoldName(start))
	}
	children, _ := node.Children()
	for _, child := range children {
		if !fits(child.Name()) {
			continue
		}
		name := folder + child.Name()
		if child.IsFolder() {
			name += "/"
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		found = append(found, name)
	}
	parts, _ := node.Parts()
	for _, part := range parts {
		if fits(part.Name) {
			found = append(found, folder+part.Name)
		}
	}
	return found, directive
}

func completeFormat(*cobra.Command, []string, string) (found []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, f := range trowel.Formats() {
		found = append(found, cobra.CompletionWithDesc(f.ID, f.Title))
	}
	return found, cobra.ShellCompDirectiveNoFileComp
}

func completeTarget(_ *cobra.Command, _ []string, typed string) (found []cobra.Completion, _ cobra.ShellCompDirective) {
	before := typed[:strings.LastIndex(typed, ",")+1]
	for _, t := range allTargets() {
		found = append(found, cobra.CompletionWithDesc(before+t.ID, t.Title))
	}
	return found, cobra.ShellCompDirectiveNoFileComp
}

package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) identifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "identify PATH...",
		Short:             "Tell each file's format and facts",
		Example:           "  trowel identify game.chd\n  trowel identify --json game.chd/Art/title.cel",
		Long:              "Identify goes by content. For an unknown file it says why each format that came close refused it.",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completePath,
		RunE: a.runOnNodes(func(ctx context.Context, nodes []*trowel.Node) error {
			defer a.buffered()()
			return inOrder(ctx, a.workers, nodes, identify, a.printIdentity)
		}),
	}
}

// identity is a line of JSON output.
type identity struct {
	trowel.Info
	Error      string `json:"error,omitempty"`
	unreadable error
}

func identify(node *trowel.Node) identity {
	defer node.Release()
	info, err := node.Identify()
	return identity{info, errorText(err), node.Err()}
}

// printIdentity fails only a file that cannot be read. That one is damaged is an answer.
func (a *app) printIdentity(id identity) error {
	a.fail(id.unreadable)
	if a.json {
		return a.printJSON(id)
	}
	texts := append([]string{id.Format}, factTexts(id.Info)...)
	_, err := fmt.Fprintln(a.stdout, trowel.Printable(id.Path+": "+strings.Join(texts, ", ")))
	for _, format := range slices.Sorted(maps.Keys(id.NearMisses)) {
		fmt.Fprintf(a.stdout, "  not %s: %s\n", format, trowel.Printable(id.NearMisses[format]))
	}
	a.warn(id.Path, id.Warnings...)
	if id.Error != "" && id.unreadable == nil {
		a.warn(id.Path, strings.TrimPrefix(id.Error, id.Path+": "))
	}
	return err
}

// factTexts puts first, in words, the facts that people look for, and then the rest by key.
func factTexts(info trowel.Info) (texts []string) {
	facts := maps.Clone(info.Facts)
	take := func(layout string, keys ...string) {
		var values []any
		for _, key := range keys {
			if facts[key] == nil {
				return
			}
			values = append(values, facts[key])
			delete(facts, key)
		}
		texts = append(texts, fmt.Sprintf(layout, values...))
	}
	if info.Label != "" {
		texts = append(texts, fmt.Sprintf("%q", info.Label))
	}
	if facts["frames"] == 1 {
		delete(facts, "frames")
	}
	take("%v x %v", "width", "height")
	take("%v frames", "frames")
	take("%v fps", "fps")
	take("%v Hz", "rate")
	take("%v s", "seconds")
	for _, key := range slices.Sorted(maps.Keys(facts)) {
		switch words := strings.ReplaceAll(key, "_", " "); value := facts[key].(type) {
		case bool:
			if value {
				texts = append(texts, words)
			}
		case []string:
			texts = append(texts, fmt.Sprintf("%s (%s)", words, strings.Join(value, ", ")))
		default:
			texts = append(texts, fmt.Sprint(words, " ", value))
		}
	}
	return texts
}

package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) probeCommand() *cobra.Command {
	var sheet string
	cmd := &cobra.Command{
		Use:   "probe PATH",
		Short: "Guess what an unknown file holds: a table, embedded files, pixels or sound",
		Long: `Probe ranks guesses about any bytes, with the evidence for each and the command that acts on it.
It says "nothing found" rather than guess wildly.`,
		Example:           "  trowel probe GAME.DAT --extract members\n  trowel probe TILES.BIN --sheet guesses.png",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePath,
		RunE: a.runOnNodes(func(ctx context.Context, nodes []*trowel.Node) error {
			node := nodes[0]
			found, err := node.Probe(ctx)
			if ctx.Err() != nil || found.Verdict == "" {
				return err
			}
			a.fail(err)
			a.printFindings(node, found)
			if sheet != "" {
				a.fail(trowel.WriteFile(sheet, a.force, func(w io.WriteSeeker) error { return node.WriteGuessSheet(w, found.Guesses) }))
			}
			if a.output == "" {
				return nil
			}
			return a.extractGuess(ctx, node, found.Guesses)
		}),
	}
	cmd.Flags().StringVar(&a.output, "extract", "", "write the members of the best table, or else the embedded files, into this `DIR`")
	cmd.Flags().StringVar(&sheet, "sheet", "", "draw the guesses about pixels side by side in this PNG `FILE`")
	a.forceFlag(cmd)
	return cmd
}

func (a *app) extractGuess(ctx context.Context, node *trowel.Node, guesses []trowel.Guess) error {
	for _, kind := range []string{"table", "embedded"} {
		if best := slices.IndexFunc(guesses, func(g trowel.Guess) bool { return g.Kind == kind }); best >= 0 {
			archive, err := node.As(guesses[best].Format, guesses[best].Set)
			if err != nil {
				return err
			}
			a.json = false // standard output has the findings
			return a.batch(nil, func(options trowel.BatchOptions) (*trowel.Report, error) {
				return trowel.Extract(ctx, []*trowel.Node{archive}, a.output, trowel.ExtractOptions{BatchOptions: options})
			})
		}
	}
	return fmt.Errorf("%s: there is nothing to extract, as no table and no embedded file was found", node.Path())
}

func (a *app) printFindings(node *trowel.Node, found trowel.Findings) {
	defer a.buffered()()
	if a.json {
		info, _ := node.Identify()
		a.fail(a.printJSON(struct {
			trowel.Info
			trowel.Findings
		}{info, found}))
		return
	}
	a.line("%s: %s, %d bytes", node.Path(), node.Format(), node.Size())
	a.line("entropy |%s| %s", plot(found.Entropy), found.Verdict)
	if len(found.Guesses) == 0 {
		a.line("nothing found")
	}
	for i, g := range found.Guesses {
		a.line("")
		a.line("%d. %s (%.0f%%)", i+1, g.Title, min(100*g.Confidence, 99))
		for _, evidence := range g.Evidence {
			a.line("   - %s", evidence)
		}
		for text := range strings.Lines(g.Layout) {
			a.line("     %s", strings.TrimSuffix(text, "\n"))
		}
		a.line("   $ %s", commandFor(node.Path(), g))
	}
	if len(found.Sampled) > 0 {
		a.line("")
		a.line("Sampled: %s.", strings.Join(found.Sampled, "; "))
	}
}

// plot draws values from 0 to 8 as bars.
func plot(values []float64) string {
	bars := []rune(" ▁▂▃▄▅▆▇█")
	var line []rune
	for _, v := range values {
		line = append(line, bars[int(v+0.5)])
	}
	return string(line)
}

func commandFor(path string, g trowel.Guess) string {
	verb := "convert"
	if g.Kind == "table" || g.Kind == "embedded" {
		verb = "extract"
	}
	words := []string{"trowel", verb, shellWord(path), "--format", g.Format}
	for _, key := range slices.Sorted(maps.Keys(g.Set)) {
		words = append(words, "--set", key+"="+g.Set[key])
	}
	return strings.Join(append(words, "-o", "out"), " ")
}

// shellWord quotes a path, so that a name from a game cannot run as a command when it is pasted.
func shellWord(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if plain, _ := regexp.MatchString(`^[\w./:+-]+$`, path); plain {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

// A probing is what the flags of probe ask for.
type probing struct {
	*app
	sheet, description string
	chosen             int // the number of a guess, or 0 for the best
}

func (a *app) probeCommand() *cobra.Command {
	p := &probing{app: a}
	cmd := &cobra.Command{
		Use:   "probe PATH",
		Short: "Guess what an unknown file holds: a table, embedded files, pixels or sound",
		Long: `Probe ranks guesses about any bytes, with the evidence for each and the command that acts on it.
It says "nothing found" rather than guess wildly.`,
		Example: `  trowel probe GAME.DAT --extract members
  trowel probe GAME.DAT --describe game.star
  trowel probe TILES.BIN --sheet guesses.png`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePath,
		RunE:              a.runOnNodes(p.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&a.output, "extract", "", "write the members of the best table, or else the embedded files, into this `DIR`")
	flags.StringVar(&p.sheet, "sheet", "", "draw the guesses about pixels side by side in this PNG `FILE`")
	flags.StringVar(&p.description, "describe", "",
		"write the best guess to this `FILE` as a description, for you to correct and pass with --using")
	flags.IntVar(&p.chosen, "guess", 0, "with --describe: write the guess with this `NUMBER`, and not the best")
	a.forceFlag(cmd)
	return cmd
}

func (p *probing) run(ctx context.Context, nodes []*trowel.Node) error {
	if p.chosen != 0 && (p.description == "" || p.output != "") {
		return wrongCall("--guess goes with --describe alone; to act on a guess otherwise, use the command that is shown under it")
	}
	node := nodes[0]
	found, err := node.Probe(ctx)
	if ctx.Err() != nil || found.Verdict == "" {
		return err
	}
	p.fail(err)
	p.printFindings(node, found)
	if p.sheet != "" {
		p.fail(trowel.WriteFile(p.sheet, p.force, func(w io.WriteSeeker) error { return node.WriteGuessSheet(w, found.Guesses) }))
	}
	if p.description != "" {
		p.fail(p.describeGuess(node, found.Guesses, p.chosen, p.description))
	}
	if p.output == "" {
		return nil
	}
	return p.extractGuess(ctx, node, found.Guesses)
}

func (a *app) describeGuess(node *trowel.Node, guesses []trowel.Guess, chosen int, path string) error {
	best := slices.IndexFunc(guesses, func(g trowel.Guess) bool { return g.Description != "" })
	if best < 0 {
		return fmt.Errorf("%s: there is nothing to describe, as no table, pixels or sound were found", node.Path())
	}
	if chosen != 0 {
		if best = chosen - 1; best < 0 || best >= len(guesses) || guesses[best].Description == "" {
			return fmt.Errorf("%s: there is no guess %d of a table, pixels or sound", node.Path(), chosen)
		}
	}
	err := trowel.WriteFile(path, a.force, func(w io.WriteSeeker) error {
		_, err := io.WriteString(w, guesses[best].Description)
		return err
	})
	if err == nil && !a.json {
		a.line("")
		a.line("Guess %d is described in %s. Try it with:", best+1, path)
		a.line("   $ trowel ls --using %s %s", shellWord(path, runtime.GOOS), shellWord(node.Path(), runtime.GOOS))
	}
	return err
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
	if lead := slices.IndexFunc(guesses, func(g trowel.Guess) bool { return g.Kind == "lead" }); lead >= 0 {
		return fmt.Errorf("%s: nothing is extracted, as there is only a partial lead; to follow it, run: %s",
			node.Path(), commandFor(node.Path(), guesses[lead]))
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
	if g.Kind == "table" || g.Kind == "lead" || g.Kind == "embedded" {
		verb = "extract"
	}
	words := []string{"trowel", verb, shellWord(path, runtime.GOOS), "--format", g.Format}
	for _, key := range slices.Sorted(maps.Keys(g.Set)) {
		words = append(words, "--set", key+"="+g.Set[key])
	}
	return strings.Join(append(words, "-o", "out"), " ")
}

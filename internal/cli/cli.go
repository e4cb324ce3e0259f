// Package cli is the command line: a thin front over the public package.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

// The exit statuses.
const (
	exitOK = iota
	exitLost
	exitWrongCall

	// diff and grep keep to the statuses of their namesakes.
	exitNo      = 1
	exitTrouble = 2
)

// An app is one call of the program.
type app struct {
	stdout, stderr io.Writer
	started        bool // the arguments were accepted
	lost           bool // something failed, and was reported
	answer         answer
	resumes        bool                   // the command, if it is interrupted, goes on where it stopped
	met            map[string]bool        // the formats of the files worked on
	formats        func() []trowel.Format // with the descriptions, once there is a tree

	format           string
	set, with, using []string
	include, exclude []string
	json, quiet      bool
	force            bool
	workers          int
	raiseLimits      int
	output           string

	dedupe, byType bool
}

// An answer is the outcome of diff or grep, which their exit status tells.
type answer int

const (
	noQuestion answer = iota
	yes
	no
)

// Main runs the program and returns its exit status. The first Ctrl-C stops the work cleanly, and the second at once.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	a := &app{stdout: os.Stdout, stderr: os.Stderr, met: make(map[string]bool), formats: trowel.Formats}
	root := checkBuiltIns(a.root())
	if runtime.GOOS == "windows" {
		a.suitWindows(root, os.Args[1:])
	}
	status := a.execute(ctx, root)
	if status != exitOK {
		if runtime.GOOS == "windows" && a.answer != no && hasStrayQuote(os.Args[1:]) {
			a.say(strayQuoteAdvice)
		}
		a.keepWindowOpen()
	}
	return status
}

func (a *app) execute(ctx context.Context, root *cobra.Command) int {
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
	case !a.started || errors.Is(err, trowel.ErrOption):
		cause := strings.TrimPrefix(err.Error(), trowel.ErrOption.Error()+":")
		a.say("trowel: %s", strings.Join(strings.Fields(cause), " ")) // cobra's suggestions take several lines
		a.say("Run `%s --help` for help.", cmd.CommandPath())
		return exitWrongCall
	case ctx.Err() != nil && a.resumes:
		a.fail(errors.New("interrupted; the same command goes on from here"))
	case ctx.Err() != nil:
		a.fail(errors.New("interrupted"))
	default:
		a.fail(err)
	}
	switch {
	case a.lost && a.answer != noQuestion:
		return exitTrouble
	case a.lost:
		return exitLost
	case a.answer == no:
		return exitNo
	}
	return exitOK
}

// Commands returns the tree of commands, to make manual pages and completions from.
func Commands() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "trowel",
		Short: "Identify, browse and convert the files of old games",
		Long: `Trowel identifies, browses and converts the files of old games.

A PATH runs through discs and archives as through folders: game.chd/Art/title.cel.`,
		Example:       "  trowel convert game.chd -o out\n  trowel ls -r game.zip\n  trowel identify game.iso/BannerScreen",
		Version:       trowel.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.format, "format", "", "read the files as the format with this `ID`")
	flags.StringArrayVar(&a.set, "set", nil, "pass a format's option as `KEY=VALUE`")
	flags.StringArrayVar(&a.with, "with", nil, "also search this `PATH` for palettes, textures and the like")
	flags.StringArrayVar(&a.using, "using", nil, "load the description in this `FILE`, or those in this folder, as formats")
	flags.StringArrayVar(&a.include, "include", nil, "take only files that match this `GLOB`")
	flags.StringArrayVar(&a.exclude, "exclude", nil, "leave out files and folders that match this `GLOB`")
	flags.BoolVar(&a.json, "json", false, "print one JSON object a line")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no progress, warnings or summary")
	flags.IntVarP(&a.workers, "jobs", "j", 0, "work on `N` files at once (default: one on each core)")
	flags.IntVar(&a.raiseLimits, "raise-limits", 0, "multiply the limits on sizes and nesting by `N`")

	addCommands(root, a.commandGroups())
	return root
}

// run marks the point from which an error is no longer a wrong call.
func (a *app) run(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		collectingFor(cmd.Name()).apply()
		return work(cmd.Context(), args)
	}
}

// runOnNodes opens the paths for work. One that cannot be opened is reported, and costs only itself.
func (a *app) runOnNodes(work func(ctx context.Context, nodes []*trowel.Node) error) func(*cobra.Command, []string) error {
	return a.run(func(ctx context.Context, paths []string) error {
		t, err := a.newTree()
		if err != nil {
			return err
		}
		defer t.Close()
		var nodes []*trowel.Node
		for _, path := range paths {
			if node, err := a.open(t, path); errors.Is(err, trowel.ErrOption) {
				return err
			} else if err != nil {
				a.fail(err)
			} else {
				nodes = append(nodes, node)
			}
		}
		if len(nodes) == 0 {
			return nil
		}
		return work(ctx, nodes)
	})
}

func (a *app) newTree() (*trowel.Tree, error) {
	set, err := a.settings()
	if err != nil {
		return nil, err
	}
	t, err := trowel.NewTree(trowel.Options{With: a.with, Using: a.using, Set: set, RaiseLimits: a.raiseLimits})
	if err == nil {
		a.formats = t.Formats
	}
	return t, err
}

func (a *app) settings() (map[string]string, error) {
	set := make(map[string]string)
	for _, setting := range a.set {
		key, value, found := strings.Cut(setting, "=")
		if !found {
			return nil, wrongCall("--set takes KEY=VALUE, not %q", setting)
		}
		set[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
	}
	return set, nil
}

func (a *app) open(t *trowel.Tree, path string) (*trowel.Node, error) {
	node, err := openAs(t, path, a.format)
	if err == nil && len(a.set) > 0 {
		a.met[node.Format()] = true
	}
	return node, explainWildcards(path, err)
}

func wrongCall(format string, args ...any) error {
	return fmt.Errorf("%w: %s", trowel.ErrOption, fmt.Sprintf(format, args...))
}

// outputFlags adds -o, which is required, and --force.
func (a *app) outputFlags(cmd *cobra.Command, help string) {
	cmd.Flags().StringVarP(&a.output, "output", "o", "", help)
	a.forceFlag(cmd)
}

func (a *app) forceFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.force, "force", false, "replace existing files that have other content")
}

package convert

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/tree"
)

// An item is a node on its way through a batch.
type item struct {
	node     *tree.Node
	path     string
	input    bool
	keptEdit bool   // an output holds the user's edit, and so cannot serve other files
	source   string // of its input
	// deletedFrames holds, by output, the hash of each frame that the user has taken out of an animation.
	deletedFrames map[string]string
	stem          *stem
	asset         *Asset // nil for a folder with nothing to report, and for what is left out
	line          *line
	below         []*item
	siblings      []*tree.Node // with itself
	// queued, with Dedupe, lets the next item start.
	queued func()

	share, counted float64 // of the whole run

	allowance *allowance // shared by all below one file on the host
}

// filtered returns the path that globs see.
func (it *item) filtered() string { return belowInput(it.path) }

// belowInput drops the first name of a path that has several, as the name of an input that is opened plays no part in globs.
func belowInput(path string) string {
	if _, below, found := strings.Cut(path, "/"); found {
		return below
	}
	return path
}

// sourceOf tells inputs of one name apart by where they lie, without giving that away.
func sourceOf(input *tree.Node) string {
	root := input.Root()
	return hostfs.HashText(root.HostPath() + strings.TrimPrefix(input.Path(), root.Path()))[:8]
}

func newAsset(it *item) *Asset {
	n := it.node
	asset := &Asset{Path: it.path, Format: n.Identify().ID(), Outputs: []string{}, Warnings: []string{}, Source: it.source, Size: n.Size()}
	if !n.IsPart() {
		asset.Find = n.Member().Find
	}
	if n.StoredName() != n.Name() {
		asset.StoredAs = hex.EncodeToString([]byte(n.StoredName()))
	}
	return asset
}

func (it *item) fail(err error) {
	if err != nil {
		it.asset.Err = fault.Join(it.asset.Err, err)
	}
}

func (it *item) warn(warnings ...string) { it.asset.Warnings = append(it.asset.Warnings, warnings...) }

func (it *item) warnOnce(warning string) {
	if !slices.Contains(it.asset.Warnings, warning) {
		it.warn(warning)
	}
}

// keepEdit notes that an output stays as the user has left it.
func (it *item) keepEdit(warning string) {
	it.keptEdit = true
	it.warn(warning)
}

// members lists a container, and records what went wrong.
func (it *item) members() []*tree.Node {
	children, err := it.node.Children()
	it.fail(err)
	if !it.node.IsFolder() { // they may decide the members' names
		it.asset.Settings = it.node.Settings()
	}
	it.warn(it.node.ListingWarnings()...)
	return children
}

// recordGuess has a manifest keep the members of a container whose format only guesses them.
func (b *batch) recordGuess(it *item) {
	if f := it.node.Identify().Format; b.manifest != nil && f != nil && f.Record != nil {
		it.asset.Guess = f.Record(it.node.Source())
	}
}

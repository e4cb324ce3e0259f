// Package trowel opens the files of old games: it identifies them, looks inside
// discs and archives to any depth, decodes their media, converts them and writes edits back.
//
// Make a [Tree], open a path in it, and work with the [Node]. A path runs through
// containers as through folders, as in "game.chd/Art/title.cel".
//
// A function may return a result together with an error. The result is then
// what could be saved from a damaged file, and the error says what was lost.
//
// Later releases may add fields to any struct, so build them with keyed fields.
package trowel

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/trowel/trowel/internal/export"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/tree"
)

// The kinds of error, for errors.Is.
var (
	ErrDamaged     = fault.ErrDamaged     // the data breaks the rules of its format
	ErrUnsupported = fault.ErrUnsupported // the data is valid, and Trowel cannot handle it
	ErrLimit       = fault.ErrLimit       // the data asks for more than the limits allow
	// ErrDoesNotFit marks an edit that its format cannot hold, or not without a loss that no option allows.
	ErrDoesNotFit = fault.ErrDoesNotFit
	// ErrUnsigned marks a 3DO disc that must be signed and could not be. WriteOptions.Unsigned writes it all the same.
	ErrUnsigned = fault.ErrUnsigned
	// ErrOption is the caller's fault: an unknown format, target or setting, or a malformed glob.
	ErrOption = errors.New("invalid option")
)

type optionError struct{ error }

func (optionError) Is(target error) bool { return target == ErrOption }

func badOption(format string, args ...any) error { return optionError{fmt.Errorf(format, args...)} }

// Options configure a Tree. The zero value suits most uses.
type Options struct {
	// With holds further paths to search for companions, such as palettes and textures.
	With []string
	// Using holds paths of descriptions, or of folders of them, which become formats like any other. No others are ever loaded.
	Using []string
	// Descriptions does the same for those that ParseDescription has made.
	Descriptions []*Description
	// Set holds the options of formats and targets, which Formats and Targets list.
	// A key of the form "pcm.rate" applies to that format alone.
	Set map[string]string
	// RaiseLimits multiplies every limit. It is at most 1000; 0 leaves them as they are.
	RaiseLimits int
	// Confined leaves out symbolic links to files outside an opened folder. Links to folders are always left out.
	Confined bool
}

// A Tree opens paths, and owns the files that its nodes keep open. It is safe for concurrent use.
type Tree struct{ tree *tree.Tree }

// NewTree checks the options and returns a Tree, which the caller must close.
func NewTree(options Options) (*Tree, error) {
	if options.RaiseLimits < 0 || options.RaiseLimits > 1000 {
		return nil, badOption("limits can be raised by a factor of 1 to 1000, not %d", options.RaiseLimits)
	}
	all, err := formatsWith(options)
	if err != nil {
		return nil, err
	}
	if err := checkSettings(all, options.Set); err != nil {
		return nil, err
	}
	t, err := tree.New(tree.Config{Formats: all, Limits: fault.DefaultLimits().Times(max(options.RaiseLimits, 1)),
		Settings: maps.Clone(options.Set), With: options.With, Confined: options.Confined})
	if err != nil {
		return nil, err
	}
	return &Tree{t}, nil
}

func checkSettings(all []*format.Format, set format.Settings) error {
	if len(set) == 0 {
		return nil
	}
	options := map[string][]format.Option{importer.Owner: importer.Options}
	for _, f := range all {
		options[f.ID] = f.Options
	}
	for _, t := range export.Targets {
		options[t.ID] = slices.Concat(options[t.ID], t.Options)
	}
	if err := set.Check(options); err != nil {
		return optionError{err}
	}
	return nil
}

// Open returns the file, folder, member or part at a path. Inside containers, letter case need not match.
// If there is none, the error matches fs.ErrNotExist.
func (t *Tree) Open(path string) (*Node, error) { return wrap(t.tree.Open(path)) }

// OpenFS is Open in another file system than the host's, such as files in memory. name is slash-separated, and "." is
// the top. Companions are found in it as they are on disk. A file that is no io.ReaderAt is copied when it is first read.
func (t *Tree) OpenFS(system fs.FS, name string) (*Node, error) {
	return wrap(t.tree.OpenFS(system, name))
}

// OpenReader returns a file that is not on disk. It finds companions only through Options.With.
// data must stay readable, from several goroutines at once, until the Tree is closed. The Tree does not close it.
func (t *Tree) OpenReader(name string, data io.ReaderAt, size int64) *Node {
	return &Node{t.tree.OpenReader(name, data, size)}
}

// Close closes every open file, and removes temporary ones. Its nodes, sounds and movies must not be read afterwards.
func (t *Tree) Close() { t.tree.Close() }

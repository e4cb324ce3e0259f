// Package edit is the way back: edits as a value, the tree as they change it, and saving that tree.
//
// An edit inside an archive is folded into that archive's new bytes at once. Folders, zips and discs are
// too large for that, so their changes stay in a tree.Overlay until they are saved.
package edit

import (
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
)

// A Set is edits to one file or folder. It never changes: Apply gives a new one.
type Set struct {
	original *tree.Node
	edited   *tree.Node
	changes  []Change
	warnings []string
	beside   map[string][]byte          // by name, the extras of a source that is a lone file
	inputs   []string                   // on the host; no output may replace them
	leftOut  string                     // a folder on the host that is no part of the source, though it may lie in it
	isWork   func(hostPath string) bool // tells the files of that folder which no output may replace
}

// New returns no edits to the file or folder that was opened to reach n.
func New(n *tree.Node) Set {
	for n.Parent() != nil {
		n = n.Parent()
	}
	s := Set{original: n, edited: n, inputs: []string{n.ProtectedPath()}}
	for _, piece := range n.Pieces() {
		s.inputs = append(s.inputs, piece.ProtectedPath())
	}
	return s
}

// Root returns the tree with the edits.
func (s Set) Root() *tree.Node { return s.edited }

// Changes lists each file with new bytes so far, a container after what it holds.
func (s Set) Changes() []Change { return s.changes }

// Warned returns the Set with more warnings about the whole job.
func (s Set) Warned(warnings ...string) Set {
	s.warnings = slices.Concat(s.warnings, warnings)
	return s
}

// From returns the Set for edits from a work folder on the host, whose own files isWork tells.
func (s Set) From(folder string, isWork func(hostPath string) bool) Set {
	s.leftOut, s.isWork = folder, isWork
	return s
}

// An Action is what a change does.
type Action string

// The actions.
const (
	Replace Action = "replace"
	Add     Action = "add"
	Remove  Action = "remove"
)

// A Change is one file with new bytes, or one that is removed.
type Change struct {
	Path, Format  string
	Action        Action
	From          []string // the user's files; none for a container that is only rebuilt
	OldSize, Size int64
	format.Report
	Err error
}

// merged returns the changes of one batch after those of earlier ones. A file that changes twice is listed once, last.
func merged(earlier, later []Change) []Change {
	again := make(map[string]int)
	for i, change := range later {
		again[change.Path] = i
	}
	var all []Change
	for _, old := range earlier {
		i, found := again[old.Path]
		if !found || later[i].Action != Replace {
			all = append(all, old)
			continue
		}
		now := &later[i]
		now.Action, now.OldSize = old.Action, old.OldSize
		now.From = slices.Concat(old.From, now.From)
		now.Report = old.Report.And(now.Report)
	}
	return append(all, later...)
}

// Refusals is the error of edits that cannot be made. It holds each of them.
type Refusals []Change

func (r Refusals) Error() string { return fault.Join(r.Unwrap()...).Error() }

// Unwrap returns the error of each.
func (r Refusals) Unwrap() (errs []error) {
	for _, change := range r {
		errs = append(errs, change.Err)
	}
	return errs
}

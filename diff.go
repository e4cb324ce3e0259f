package trowel

import (
	"context"

	"github.com/trowel/trowel/internal/compare"
)

// A Difference is a file, or a part of one, that is not the same on both sides.
type Difference struct {
	// Path is slash-separated, below the two nodes. It is "" for those themselves.
	Path string `json:"path"`
	// Change is "added", "removed" or "changed".
	Change string `json:"change"`
	Format string `json:"format"`
	// Part marks a part of a file, such as one sprite of many.
	Part bool `json:"part"`
	// Facts are those of Identify that differ, with "size" and "format" among them.
	Facts []ChangedFact `json:"facts"`
	// FirstByte is the offset at which a changed file first differs, and otherwise -1.
	FirstByte int64 `json:"first_byte"`
	// Bytes counts the bytes that differ in a file that keeps its size, and is otherwise 0.
	Bytes int64 `json:"bytes"`
}

// A ChangedFact has nil on the side that lacks it.
type ChangedFact struct {
	Key string `json:"key"`
	Old any    `json:"old"`
	New any    `json:"new"`
}

// DiffOptions are those of Diff.
type DiffOptions struct {
	// Include and Exclude hold globs, as those of BatchOptions do.
	Include, Exclude []string
}

// Compared is the outcome of Diff.
type Compared struct {
	// Differences are in stored order. A changed container comes before what changed in it.
	Differences []Difference
	Warnings    []string
	// Errs has an error for each file that could not be compared whole.
	Errs []error
}

// Diff lists what was added, removed and changed from old to now, through all containers. Names match in any letter case.
// Of two discs, archives or folders it compares the files, so a CHD equals the cue sheet that it was made of.
func Diff(ctx context.Context, old, now *Node, options DiffOptions) (*Compared, error) {
	filter, err := newFilter(options.Include, options.Exclude)
	if err != nil {
		return nil, err
	}
	result, err := compare.Run(ctx, old.node, now.node, filter)
	if err != nil {
		return nil, err
	}
	compared := &Compared{Warnings: result.Warnings, Errs: result.Errs}
	for _, d := range result.Differences {
		facts := []ChangedFact{}
		for _, fact := range d.Facts {
			facts = append(facts, ChangedFact(fact))
		}
		compared.Differences = append(compared.Differences, Difference{d.Path, d.Change, d.Format, d.Part, facts, d.FirstByte, d.Bytes})
	}
	return compared, nil
}

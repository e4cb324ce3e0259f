package convert

import (
	"sync/atomic"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/tree"
)

// An allowance bounds the weight of all that is decoded below one file on the host.
// Without it, each of a small archive's members and parts could take all that one may.
type allowance struct {
	most int64
	used atomic.Int64
}

func newAllowance(outermost *tree.Node) *allowance {
	return &allowance{most: tree.Layers * outermost.Tree().Config().Limits.Unpacked(outermost.Size())}
}

// grant adds what is usual for a member of this size, as a cue sheet is far smaller than its disc.
func (a *allowance) grant(size int64) {
	const usual = 16
	a.used.Add(-usual * size)
}

func (a *allowance) take(weight int64) error {
	if a.used.Add(weight) > a.most {
		return fault.OverLimit("the pictures, sounds and movies inside one file add up to more than %d bytes", a.most)
	}
	return nil
}

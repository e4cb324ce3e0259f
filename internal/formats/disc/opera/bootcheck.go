package opera

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/formats/disc/boot"
)

// CheckBoot checks the volume's signatures and digests, and names the files in which they fail.
func (v *Volume) CheckBoot(ctx context.Context) (boot.Report, error) {
	return boot.Check(ctx, v.bootDisc())
}

func (v *Volume) bootDisc() boot.Disc {
	walk := sync.OnceValue(func() *walker {
		walked, _ := v.walk() // what is left of a damaged volume still gives names
		return walked
	})
	return boot.Disc{Data: io.NewSectionReader(v.src, 0, v.src.Size()), FilesIn: func(start, end int64) []string {
		return walk().filesIn(start, end)
	}}
}

// filesIn names the files of which a copy has bytes in a range.
func (w *walker) filesIn(start, end int64) (paths []string) {
	for i, rec := range w.records {
		overlaps := func(address int64) bool {
			at := address * w.label.blockSize
			return at < end && start < at+rec.size
		}
		if !w.members[i].Folder && rec.size > 0 && slices.ContainsFunc(rec.copies, overlaps) {
			paths = append(paths, w.members[i].SlashPath())
		}
	}
	return paths
}

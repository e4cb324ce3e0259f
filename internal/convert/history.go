package convert

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/hostfs/spool"
)

// history is what the manifest of earlier runs says. That may be of a hundred discs,
// so the records stay in a spool, and memory holds only where they are.
type history struct {
	records spool.Spool
	ends    []int64
	byPath  map[uint64]int32 // the last record of a path, counted from 1
	before  []int32          // for each record, the previous one of its path

	mu sync.Mutex
	// unclaimed holds, by name, the content of each output that this run has not made again. Both are hashed.
	unclaimed map[uint64]uint64
}

// recall reads the manifest of earlier runs, if there is one.
func (b *batch) recall(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	h := &history{byPath: make(map[uint64]int32), unclaimed: make(map[uint64]uint64)}
	if _, err = scanManifest(file, h.add); err == nil {
		b.history = h
		return nil
	}
	h.close()
	if b.Force {
		return nil
	}
	return fmt.Errorf("%s: %w; --force replaces it", names.Printable(path), err)
}

func (h *history) close() { h.records.Close() }

func (h *history) add(asset *Asset, _ bool) error {
	if len(asset.Outputs) == 0 {
		return nil
	}
	err := json.NewEncoder(&h.records).Encode(asset)
	key := xxh3.HashString(asset.Path)
	h.ends, h.before = append(h.ends, h.records.Size()), append(h.before, h.byPath[key])
	h.byPath[key] = int32(len(h.ends))
	for i, output := range asset.Outputs {
		h.unclaimed[xxh3.HashString(output)] = xxh3.HashString(asset.Made[i].Hash)
	}
	return err
}

// finished returns the record of the same work, if it was done without error.
func (h *history) finished(now *Asset) (found *Asset) {
	for n := h.byPath[xxh3.HashString(now.Path)]; n > 0; n = h.before[n-1] {
		var start int64
		if n > 1 {
			start = h.ends[n-2]
		}
		var then Asset
		err := json.NewDecoder(io.NewSectionReader(&h.records, start, h.ends[n-1]-start)).Decode(&then)
		sameWork := then.Path == now.Path && then.Hash == now.Hash && then.Format == now.Format && then.Recipe == now.Recipe
		if err == nil && sameWork && then.Error == "" {
			found = &then
		}
	}
	return found
}

// wrote reports whether an earlier run left an output with this content.
func (h *history) wrote(output, hash string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	then, found := h.unclaimed[xxh3.HashString(output)]
	return found && hash != "" && then == xxh3.HashString(hash)
}

// claim notes that an asset of this run has taken over its outputs.
func (h *history) claim(asset *Asset) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, output := range asset.Outputs {
		delete(h.unclaimed, xxh3.HashString(output))
	}
}

// leftovers passes on the records of the outputs that are still there and unclaimed, once the run is over.
func (h *history) leftovers(dir *hostfs.Dir, keep func(*Asset)) error {
	records := json.NewDecoder(h.records.Reader())
	for len(h.unclaimed) > 0 && records.More() {
		var then Asset
		if err := records.Decode(&then); err != nil {
			return err
		}
		for i, output := range slices.Backward(then.Outputs) {
			if _, left := h.unclaimed[xxh3.HashString(output)]; !left || !dir.Has(output) {
				then.Outputs, then.Made = slices.Delete(then.Outputs, i, i+1), slices.Delete(then.Made, i, i+1)
				then.Recipe = "" // no longer finished work
			}
		}
		if len(then.Outputs) > 0 {
			keep(&then)
		}
	}
	return nil
}

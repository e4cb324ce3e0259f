package convert

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/hostfs/spool"
)

// history is what the manifest of earlier runs says. That may be of a hundred discs,
// so the records stay in a spool, and memory holds only where they are.
type history struct {
	records  spool.Spool
	ends     []int64
	byPath   map[uint64][]int32 // records by the hash of their path
	byOutput map[uint64][]int32 // and of each of their outputs
	// opened holds the records of containers, which have no outputs, by the hash of their path.
	opened map[uint64][]int32

	mu sync.Mutex
	// claims holds, by the hash of its name, each of those outputs that this run has made again.
	claims map[uint64]claim
	// closed holds the path and the Source of each file that an earlier run opened, and that is unknown to this one.
	closed map[[2]string]bool
}

// A claim holds the hashes of an output's content and of its Source.
type claim struct{ content, source uint64 }

func claimOf(asset *Asset, output int) claim {
	return claim{xxh3.HashString(asset.Made[output].Hash), xxh3.HashString(asset.Source)}
}

// recall reads the manifest of earlier runs, if there is one, and keeps out other runs that would write it.
func (b *batch) recall(path string) error {
	if err := b.dir.Claim(); err != nil {
		return err
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	h := &history{
		byPath: make(map[uint64][]int32), byOutput: make(map[uint64][]int32), opened: make(map[uint64][]int32),
		claims: make(map[uint64]claim), closed: make(map[[2]string]bool),
	}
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
	if len(asset.Outputs) == 0 && asset.Status != Opened {
		return nil
	}
	err := json.NewEncoder(&h.records).Encode(asset)
	number, key := int32(len(h.ends)), xxh3.HashString(asset.Path)
	h.ends = append(h.ends, h.records.Size())
	if len(asset.Outputs) == 0 {
		h.opened[key] = append(h.opened[key], number)
		return err
	}
	h.byPath[key] = append(h.byPath[key], number)
	for _, output := range asset.Outputs {
		key := xxh3.HashString(output)
		h.byOutput[key] = append(h.byOutput[key], number)
	}
	return err
}

func (h *history) record(n int32) *Asset {
	var start int64
	if n > 0 {
		start = h.ends[n-1]
	}
	then := new(Asset)
	json.NewDecoder(io.NewSectionReader(&h.records, start, h.ends[n]-start)).Decode(then) // add wrote it
	return then
}

func (h *history) recordsOf(path string) (found []*Asset) {
	for _, n := range h.byPath[xxh3.HashString(path)] {
		if then := h.record(n); then.Path == path {
			found = append(found, then)
		}
	}
	return found
}

// finishedAmong returns the record of the same work, if it was done without error.
func finishedAmong(records []*Asset, now *Asset) *Asset {
	for _, then := range records {
		if then.work() == now.work() && then.Error == "" {
			return then
		}
	}
	return nil
}

// makerOf returns the record of an output, with the hash that it had. Of several, another source's counts first.
func (h *history) makerOf(output string, now *Asset) (maker *Asset, hash string) {
	for _, n := range h.byOutput[xxh3.HashString(output)] {
		then := h.record(n)
		i := slices.Index(then.Outputs, output)
		if i < 0 {
			continue
		}
		if maker == nil || then.Path == now.Path || !then.fromSourceOf(now) {
			maker, hash = then, then.Made[i].Hash
		}
		if !then.fromSourceOf(now) {
			break
		}
	}
	return maker, hash
}

// fromSourceOf reports whether a record is of the same input as another, or at least of the same bytes.
func (a *Asset) fromSourceOf(now *Asset) bool {
	sameInput := a.Source == now.Source || a.Source == "" && a.Input() == now.Input()
	return sameInput || a.Hash != "" && a.Hash == now.Hash
}

// readsAs reports whether a record is of the same bytes as another, read in the same way.
func (a *Asset) readsAs(now *Asset) bool {
	return a.Hash == now.Hash && a.Format == now.Format && maps.Equal(a.Settings, now.Settings)
}

// claim notes that an asset of this run has taken over its outputs.
func (h *history) claim(asset *Asset) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, output := range asset.Outputs {
		if key := xxh3.HashString(output); h.byOutput[key] != nil {
			h.claims[key] = claimOf(asset, i)
		}
	}
	if asset.Status == Unknown && h.opened[xxh3.HashString(asset.Path)] != nil {
		h.closed[[2]string{asset.Path, asset.Source}] = true
	}
}

// leftovers passes on, once the run is over, the records of outputs that it has not taken over.
// If the run lacked the --format or --using that opened a container, that record stays too, as rebuild needs it.
func (h *history) leftovers(keep func(*Asset), stillThere func(output string) bool) {
	for n := range h.ends {
		then := h.record(int32(n))
		var outputs []string
		var made []Made
		anyThere := false
		for i, output := range then.Outputs {
			if h.isLeft(then, i) {
				outputs, made = append(outputs, output), append(made, then.Made[i])
				anyThere = anyThere || stillThere(output)
			}
		}
		if len(outputs) < len(then.Outputs) {
			then.Recipe = "" // no longer finished work
		}
		then.Outputs, then.Made = outputs, made
		if anyThere || then.Status == Opened && h.closed[[2]string{then.Path, then.Source}] {
			keep(then)
		}
	}
}

// isLeft reports whether a record still speaks for an output. Two inputs that give the same file share it.
func (h *history) isLeft(then *Asset, output int) bool {
	now, claimed := h.claims[xxh3.HashString(then.Outputs[output])]
	old := claimOf(then, output)
	shared := now.content == old.content && now.source != old.source && then.Source != ""
	return !claimed || shared
}

package convert

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/trowel/trowel/internal/names"
	"github.com/trowel/trowel/internal/outdir"
)

// history is what the manifest of earlier runs says.
type history struct {
	assets []*Asset
	byPath map[string][]*Asset
	hashes map[string]string // by output
}

func readHistory(path string, force bool) (*history, error) {
	h := &history{byPath: make(map[string][]*Asset), hashes: make(map[string]string)}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return h, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	manifest, err := ReadManifest(file)
	if err != nil && force {
		return h, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w; --force replaces it", names.Printable(path), err)
	}
	h.assets = manifest.All()
	for _, asset := range h.assets {
		h.byPath[asset.Path] = append(h.byPath[asset.Path], asset)
		for i, output := range asset.Outputs {
			h.hashes[output] = asset.Made[i].Hash
		}
	}
	return h, nil
}

// finished returns the record of the same work, if it was done without error.
func (h *history) finished(now *Asset) *Asset {
	for _, then := range h.byPath[now.Path] {
		if then.Hash == now.Hash && then.Format == now.Format && then.Recipe == now.Recipe && then.Error == "" {
			return then
		}
	}
	return nil
}

// leftovers returns the records of outputs that are still there and that none of assets has taken over.
func (h *history) leftovers(assets []*Asset, dir *outdir.Dir) (left []*Asset) {
	if len(h.assets) == 0 {
		return nil
	}
	taken := make(map[string]bool)
	for _, asset := range assets {
		for _, output := range asset.Outputs {
			taken[output] = true
		}
	}
	for _, then := range h.assets {
		rest := *then
		rest.Outputs, rest.Made = nil, nil
		for i, output := range then.Outputs {
			if !taken[output] && dir.Has(output) {
				rest.Outputs, rest.Made = append(rest.Outputs, output), append(rest.Made, then.Made[i])
			}
		}
		if len(rest.Outputs) < len(then.Outputs) {
			rest.Recipe = "" // no longer finished work
		}
		if len(rest.Outputs) > 0 {
			left = append(left, &rest)
		}
	}
	return left
}

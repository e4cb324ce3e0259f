package convert

import (
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/media"
)

// editedOutput returns an output of an earlier run that the user has changed and that this run would make again, or "".
func (c *converter) editedOutput(then *Asset) string {
	anyTarget := len(c.targets) == 0 || slices.Contains(c.targets, Editable)
	for i, made := range then.Made {
		if !anyTarget && !slices.Contains(c.targets, made.Target) {
			continue
		}
		if hash := c.dir.HashOf(then.Outputs[i]); hash != "" && hash != made.Hash {
			return then.Outputs[i]
		}
	}
	return ""
}

// respected returns those of a file's earlier records whose edits are to be kept.
func (c *converter) respected(now *Asset, records []*Asset) (earlier []*Asset) {
	for _, then := range records {
		if !c.Force && then.fromSourceOf(now) {
			earlier = append(earlier, then)
		}
	}
	return earlier
}

// checkEdits refuses to convert a file anew if some of its outputs would be replaced, and edited ones then no longer match them.
func (c *converter) checkEdits(now *Asset, earlier []*Asset) error {
	for _, then := range earlier {
		if then.readsAs(now) {
			continue
		}
		if edited := c.editedOutput(then); edited != "" {
			return fmt.Errorf("%s is edited, and the file or its settings have changed since; "+
				"convert into another folder, or --force discards the edit", names.Printable(c.dir.Path(edited)))
		}
	}
	return nil
}

// keepSharedEdit leaves a duplicate as one if the outputs that it shares are edited, so that the edit still reaches it.
func (c *converter) keepSharedEdit(it *item, earlier []*Asset) bool {
	for _, then := range earlier {
		if then.Status == Duplicate && then.readsAs(it.asset) && c.editedOutput(then) != "" {
			it.repeats(then)
			it.asset.DuplicateOf = then.DuplicateOf
			return true
		}
	}
	return false
}

// deletedFrames finds the frames that are gone from animations of which others are left. To rebuild, that is an edit.
func (c *converter) deletedFrames(now *Asset, earlier []*Asset) map[string]string {
	deleted := make(map[string]string)
	for _, then := range earlier {
		if !then.readsAs(now) {
			continue
		}
		var gone []int
		anyLeft := make(map[string]bool) // by part
		for i, made := range then.Made {
			if made.Frame() < 0 || made.Kind != media.KindImage {
				continue
			}
			if c.dir.Has(then.Outputs[i]) {
				anyLeft[made.Part] = true
			} else {
				gone = append(gone, i)
			}
		}
		for _, i := range gone {
			if anyLeft[then.Made[i].Part] {
				deleted[then.Outputs[i]] = then.Made[i].Hash
			}
		}
	}
	return deleted
}

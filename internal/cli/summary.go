package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trowel/trowel"
)

// A summary counts the assets of a batch as they come.
type summary struct {
	counts            map[trowel.Status]map[string]int // by format
	written, upToDate int
	// warnings gives each text once, since a disc may hold a thousand files with the same quirk.
	warnings []warning
	unshown  int
}

const warningsShown = 20

type warning struct {
	text, firstPath string
	more            int
}

func (s *summary) add(asset trowel.Asset) {
	if s.counts[asset.Status] == nil {
		s.counts[asset.Status] = make(map[string]int)
	}
	s.counts[asset.Status][asset.Format]++
	if asset.Status != trowel.StatusDuplicate {
		s.written += len(asset.Outputs)
		if asset.UpToDate {
			s.upToDate += len(asset.Outputs)
		}
	}
	for _, text := range asset.Warnings {
		if i := slices.IndexFunc(s.warnings, func(w warning) bool { return w.text == text }); i >= 0 {
			s.warnings[i].more++
		} else if len(s.warnings) < warningsShown {
			s.warnings = append(s.warnings, warning{text: text, firstPath: asset.Path})
		} else {
			s.unshown++
		}
	}
}

// summarize ends a batch: warnings, the reason for each failure, and counts by format. stopped is why it ended early.
func (a *app) summarize(s *summary, failed []trowel.Asset, stopped error) {
	a.listWarnings(s)
	for _, asset := range failed {
		if !errors.Is(asset.Err, context.Canceled) && !errors.Is(stopped, asset.Err) {
			a.fail(fmt.Errorf("%s: %w", asset.Path, asset.Err))
		}
	}
	if a.quiet {
		return
	}
	for _, status := range []trowel.Status{trowel.StatusOpened, trowel.StatusExtracted, trowel.StatusConverted, trowel.StatusFound,
		trowel.StatusDuplicate, trowel.StatusIdentified, trowel.StatusUnknown, trowel.StatusFailed} {
		if total, byFormat := tally(s.counts[status]); status == trowel.StatusUnknown && total > 0 {
			a.say("%7d %s", total, status)
		} else if total > 0 || status == trowel.StatusFailed {
			a.say("%s", strings.TrimRight(fmt.Sprintf("%7d %-10s  %s", total, status, byFormat), " "))
		}
	}
	closing := fmt.Sprintf("%s in %s", plural(s.written, "file"), a.output)
	if s.upToDate == 1 {
		closing += ", of which 1 was up to date"
	} else if s.upToDate > 0 {
		closing += fmt.Sprintf(", of which %d were up to date", s.upToDate)
	}
	a.say("%s", closing)
}

func (a *app) listWarnings(s *summary) {
	for _, w := range s.warnings {
		if w.more > 0 {
			w.firstPath += fmt.Sprintf(" and %d more", w.more)
		}
		a.warn(w.firstPath, w.text)
	}
	if s.unshown > 0 && !a.quiet {
		a.say("warning: %d more are in the manifest, and in the output of --json", s.unshown)
	}
}

// tally returns the sum of counts, and a list of them with the largest first.
func tally(counts map[string]int) (total int, list string) {
	ids := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, id := range ids {
		total += counts[id]
		ids[i] = fmt.Sprint(counts[id], " ", id)
	}
	return total, strings.Join(ids, ", ")
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

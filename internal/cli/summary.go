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

// summarize ends a batch: warnings, the reason for each failure, and counts by format. stopped is why it ended early.
func (a *app) summarize(report *trowel.Report, stopped error) {
	a.listWarnings(report)
	for _, asset := range report.Failed() {
		if !errors.Is(asset.Err, context.Canceled) && !errors.Is(stopped, asset.Err) {
			a.fail(fmt.Errorf("%s: %w", asset.Path, asset.Err))
		}
	}
	if a.quiet {
		return
	}
	counts := make(map[trowel.Status]map[string]int)
	var written, upToDate int
	for _, asset := range report.Assets {
		if counts[asset.Status] == nil {
			counts[asset.Status] = make(map[string]int)
		}
		if counts[asset.Status][asset.Format]++; asset.Status == trowel.StatusDuplicate {
			continue
		}
		if asset.UpToDate {
			upToDate += len(asset.Outputs)
		}
		written += len(asset.Outputs)
	}
	for _, status := range []trowel.Status{trowel.StatusOpened, trowel.StatusExtracted, trowel.StatusConverted,
		trowel.StatusDuplicate, trowel.StatusIdentified, trowel.StatusUnknown, trowel.StatusFailed} {
		if total, byFormat := tally(counts[status]); status == trowel.StatusUnknown && total > 0 {
			a.say("%7d %s", total, status)
		} else if total > 0 || status == trowel.StatusFailed {
			a.say("%s", strings.TrimRight(fmt.Sprintf("%7d %-10s  %s", total, status, byFormat), " "))
		}
	}
	closing := fmt.Sprintf("%s in %s", plural(written, "file"), a.output)
	if upToDate > 0 {
		closing += fmt.Sprintf(", of which %d were up to date", upToDate)
	}
	a.say("%s", closing)
}

// listWarnings gives each text once, since a disc may hold a thousand files with the same quirk.
func (a *app) listWarnings(report *trowel.Report) {
	const shown = 20
	var texts []string
	paths := make(map[string][]string)
	for _, asset := range report.Assets {
		for _, text := range asset.Warnings {
			if paths[text] == nil {
				texts = append(texts, text)
			}
			paths[text] = append(paths[text], asset.Path)
		}
	}
	for _, text := range texts[:min(len(texts), shown)] {
		where := paths[text][0]
		if more := len(paths[text]) - 1; more > 0 {
			where += fmt.Sprintf(" and %d more", more)
		}
		a.warn(where, text)
	}
	if len(texts) > shown && !a.quiet {
		a.say("warning: %d more are in the manifest, and in the output of --json", len(texts)-shown)
	}
}

// tally returns the sum of counts, and a list of them with the largest first.
func tally(counts map[string]int) (total int, list string) {
	ids := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, id := range ids {
		total, ids[i] = total+counts[id], fmt.Sprint(counts[id], " ", id)
	}
	return total, strings.Join(ids, ", ")
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

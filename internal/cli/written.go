package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel"
)

type changeObject struct {
	trowel.Change
	Error string        `json:"error"`
	Patch *trowel.Patch `json:"patch,omitempty"`
}

// reportWritten returns err unless it has been told, change by change.
func (a *app) reportWritten(written *trowel.Written, dry bool, err error) error {
	warnings := slices.Clone(written.Warnings)
	if last := len(written.Changes) - 1; a.json && last >= 0 { // those of the whole job go with the outermost file
		written.Changes[last].Warnings = append(written.Changes[last].Warnings, written.Warnings...)
		warnings = nil
	}
	told := false
	for i, change := range written.Changes {
		if change.Err != nil && errors.Is(err, change.Err) {
			told = true
		}
		a.fail(change.Err)
		switch {
		case a.json:
			object := changeObject{Change: change, Error: errorText(change.Err)}
			if i == len(written.Changes)-1 {
				object.Patch = written.Patch
			}
			a.fail(a.printJSON(object))
		case err == nil && (dry || !a.quiet):
			a.printChange(change)
		}
		for _, warning := range change.Warnings {
			if err == nil {
				warnings = append(warnings, change.Path+": "+warning)
			}
		}
		a.met[change.Format] = true
	}
	if patch := written.Patch; patch != nil && !a.json {
		a.line("The patch has %d bytes, and applies to %s, whose SHA-1 is %s.", patch.Size, patch.Source, patch.SourceSHA1)
	}
	if more := len(warnings) - warningsShown; more > 0 {
		warnings = append(warnings[:warningsShown], fmt.Sprintf("%d more are in the output of --json", more))
	}
	a.warnOfJob(warnings...)
	if err == nil {
		a.warnOfUnusedSettings(nil, true)
	}
	switch {
	case err != nil && !told:
		return err
	case a.quiet:
	case err != nil:
		a.say("Nothing was written.")
	case dry:
		a.say("This was a dry run, and nothing was written.")
	default:
		a.say("Wrote %s.", strings.Join(written.Outputs, ", "))
	}
	return nil
}

func (a *app) printChange(change trowel.Change) {
	if change.Action == trowel.ActionRemove {
		a.line("%s is removed", change.Path)
		return
	}
	size := fmt.Sprintf("%d bytes", change.Size)
	if change.OldSize != 0 && change.OldSize != change.Size {
		size += fmt.Sprintf(", was %d", change.OldSize)
	}
	switch len(change.From) {
	case 0:
		a.line("%s (%s, %s)", change.Path, change.Format, size)
	case 1:
		a.line("%s (%s, %s) from %s", change.Path, change.Format, size, change.From[0])
	default:
		a.line("%s (%s, %s) from %s and %d more", change.Path, change.Format, size, change.From[0], len(change.From)-1)
	}
	for _, note := range change.Notes {
		a.line("  %s", note)
	}
	for _, loss := range change.Losses {
		a.line("  lost: %s", loss)
	}
}

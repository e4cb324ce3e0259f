package format

import (
	"fmt"
	"slices"
)

// A Report is what a Writing has to tell the user.
type Report struct {
	Notes, Warnings, Losses []string
}

// Note tells how the file was written, such as its depth or its bit rate.
func (r *Report) Note(format string, args ...any) { addOnce(&r.Notes, format, args) }

// Warn tells what the real game may not accept.
func (r *Report) Warn(format string, args ...any) { addOnce(&r.Warnings, format, args) }

// Lose tells what of the edit the file does not hold, because the user allowed it or it is the format's very nature.
func (r *Report) Lose(format string, args ...any) { addOnce(&r.Losses, format, args) }

// And returns what two reports say together.
func (r Report) And(other Report) Report {
	both := func(first, second []string) []string {
		all := slices.Clone(first)
		for _, text := range second {
			addOnce(&all, "%s", []any{text})
		}
		return all
	}
	return Report{both(r.Notes, other.Notes), both(r.Warnings, other.Warnings), both(r.Losses, other.Losses)}
}

func addOnce(list *[]string, format string, args []any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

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
func (r *Report) Note(format string, args ...any) {
	r.Notes = addOnce(r.Notes, fmt.Sprintf(format, args...))
}

// Warn tells what the real game may not accept.
func (r *Report) Warn(format string, args ...any) {
	r.Warnings = addOnce(r.Warnings, fmt.Sprintf(format, args...))
}

// Lose tells what of the edit the file does not hold, because the user allowed it or it is the format's very nature.
func (r *Report) Lose(format string, args ...any) {
	r.Losses = addOnce(r.Losses, fmt.Sprintf(format, args...))
}

// And returns what two reports say together.
func (r Report) And(other Report) Report {
	both := func(first, second []string) []string {
		all := slices.Clone(first)
		for _, text := range second {
			all = addOnce(all, text)
		}
		return all
	}
	return Report{both(r.Notes, other.Notes), both(r.Warnings, other.Warnings), both(r.Losses, other.Losses)}
}

// addOnce seeks a repeat only among the latest texts, so that a warning about each of a game's files takes linear time.
func addOnce(list []string, text string) []string {
	const sought = 256
	if slices.Contains(list[max(len(list)-sought, 0):], text) {
		return list
	}
	return append(list, text)
}

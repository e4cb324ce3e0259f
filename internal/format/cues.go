package format

import "github.com/trowel/trowel/internal/fault"

// CuesOption belongs to each sound format that cannot hold every loop and marker.
var CuesOption = Option{Key: "cues", Help: "when writing, what becomes of loops and markers that the format cannot hold",
	Default: "refuse", Choices: []string{"refuse", "drop"}, ForWriting: true}

// LoseCue reports a loop or a marker that is left out, or refuses to unless the user has allowed it.
func (w *Writing) LoseCue(what, why string) error {
	if !w.Drops(CuesOption) {
		return fault.DoesNotFit("%s would be lost, as %s; --set cues=drop leaves it out", what, why)
	}
	w.Lose("%s is left out, as %s", what, why)
	return nil
}

package tdf

import (
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/media"
)

// Briefing is the text that opens a mission. It is plain, but the game's fonts fix its character set.
var Briefing = &format.Format{
	ID:       "ta-briefing",
	Title:    "Total Annihilation briefing",
	Kind:     media.KindText,
	Evidence: format.Documented,
	Options:  []format.Option{charsetOption},
	Probe: func(src *format.Source) format.Match {
		if !src.HasEnding(".txt") || !liesAmongBriefings(src) || !text.Looks(src.Head()) {
			return format.Match{}
		}
		data, err := src.Bytes()
		return format.MatchIf(err == nil && !text.IsUnmarkedUTF8(data), format.Likely)
	},
	Parts: format.OnePart(func(src *format.Source) (*media.Text, error) { return text.Decode(src, charsetOption) }),
	Write: format.Writers{Encode: format.EncodeOne(encodeBriefing)},
}

func encodeBriefing(w *format.Writing, edit format.Edit) error {
	return text.Write(w, edit, charsetOption)
}

// liesAmongBriefings looks for camps/briefs, or a translation's such as camps/briefs-german, as far as the folders can be seen.
func liesAmongBriefings(src *format.Source) bool {
	above := src.Around()
	above = above[:len(above)-len(src.With())]
	if len(above) == 0 {
		return false
	}
	folder, _, _ := strings.Cut(above[0].Name(), "-")
	return strings.EqualFold(folder, "briefs") && (len(above) == 1 || strings.EqualFold(above[1].Name(), "camps"))
}

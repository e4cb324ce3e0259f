package format

import (
	"slices"

	"github.com/trowel/trowel/media"
)

// MarksLoop reports whether a marker stands at an end of one of a sound's loops. AIFF states its loops by such markers,
// so a format that keeps the loop loses nothing by leaving them out.
func MarksLoop(marker media.Marker, sound *media.Sound) bool {
	return slices.ContainsFunc(sound.Loops, func(l media.Loop) bool { return l.Start == marker.Position || l.End == marker.Position })
}

// HasOwnMarkers reports whether a sound has any marker that does more than mark a loop.
func HasOwnMarkers(sound *media.Sound) bool {
	return slices.ContainsFunc(sound.Markers, func(m media.Marker) bool { return !MarksLoop(m, sound) })
}

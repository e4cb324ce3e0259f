package format

import "maps"

// firstReleaseKey is no option of any format, so a user cannot set it.
const firstReleaseKey = "first release"

// ForFirstRelease returns the settings for a file whose outputs the first release made.
func (s Settings) ForFirstRelease() Settings {
	marked := Settings{firstReleaseKey: "true"}
	maps.Copy(marked, s)
	return marked
}

// Drops reports whether an option of "refuse" or "drop" allows a loss. A work folder of the first release rebuilds as it did then.
func (w *Writing) Drops(o Option) bool {
	return w.Option(o) == "drop" || !w.IsSet(o) && w.Original != nil && w.Original.AsFirstReleased()
}

// AsFirstReleased reports whether the file must have the parts and frames that the first release gave it,
// since the edits in a work folder of that release stand for those.
func (s *Source) AsFirstReleased() bool { return s.env.Settings[firstReleaseKey] != "" }

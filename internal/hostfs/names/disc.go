package names

import (
	"path"
	"slices"
	"strings"
)

// DiscStem returns a name without the ending of a disc image or sheet. Any other dot, as in "Game v1.1", is part of the name.
func DiscStem(name string) string {
	if IsDisc(name) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// IsDisc reports whether a name has the ending of a disc image or sheet.
func IsDisc(name string) bool {
	return slices.Contains([]string{".bin", ".iso", ".img", ".cue", ".chd"}, strings.ToLower(path.Ext(name)))
}

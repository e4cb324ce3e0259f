package names

import (
	"path"
	"slices"
	"strings"
)

// DiscStem returns a name without the ending of a disc image or sheet. Any other dot, as in "Game v1.1", is part of the name.
func DiscStem(name string) string {
	if ending := path.Ext(name); slices.Contains([]string{".bin", ".iso", ".img", ".cue", ".chd"}, strings.ToLower(ending)) {
		return strings.TrimSuffix(name, ending)
	}
	return name
}

package format

import "strings"

// A Place is a file, folder or container near a Source, for formats that need other files.
type Place interface {
	Name() string
	// Path identifies the place to the user.
	Path() string
	// Label is what people call the file, if its container knows.
	Label() string
	IsFolder() bool
	// FormatID identifies the file, and is "" if no format fits.
	// A probe must not call it, as two files could then wait for each other.
	FormatID() string
	// Entries lists a folder or a container, and is empty for anything else.
	Entries() []Place
	// Entry finds one of the entries in any letter case, or returns nil.
	Entry(name string) Place
	// Source opens the file. Edits to the members of a disc or a zip show only in its Entries.
	Source() *Source
	// Memo returns what build gave when this place was first asked for key, such as an index of textures.
	Memo(key any, build func() any) any
}

// Around returns the places to search for companions, nearest first: the file's folder, those above it
// as far as the path that the user gave (for a lone file, one more), and then the --with paths.
func (s *Source) Around() []Place {
	s.log.usedOthers.Store(true)
	if s.env.Around == nil {
		return nil
	}
	return s.env.Around()
}

// With returns the --with paths alone, for a search too deep or a guess too bold for folders that the user did not name.
func (s *Source) With() []Place {
	s.log.usedOthers.Store(true)
	if s.env.With == nil {
		return nil
	}
	return s.env.With()
}

// Beside finds a file by its slash-separated path from this file's folder, in any letter case, or returns nil.
func (s *Source) Beside(path string) Place {
	if around := s.Around(); len(around) > 0 {
		return Lookup(around[0], path)
	}
	return nil
}

// Find returns the nearest file with a slash-separated path below any place of Around, or nil.
// A --with path that is itself a file of that name counts too.
func (s *Source) Find(path string) Place {
	for _, place := range s.Around() {
		if found := Lookup(place, path); found != nil {
			return found
		}
		if !place.IsFolder() && strings.EqualFold(place.Name(), path[strings.LastIndex(path, "/")+1:]) {
			return place
		}
	}
	return nil
}

// Lookup follows a slash-separated path down from a place to a file, or returns nil.
func Lookup(place Place, path string) Place {
	for name := range strings.SplitSeq(path, "/") {
		if place = place.Entry(name); place == nil {
			return nil
		}
	}
	if place.IsFolder() {
		return nil
	}
	return place
}

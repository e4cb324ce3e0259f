package translate

// keepEarlier carries over all of a translator's work. What is no longer at its place becomes obsolete.
func (s *search) keepEarlier(found *Found) {
	if len(s.Earlier.Strings) == 0 {
		return
	}
	type key struct{ location, text string }
	index := make(map[key]int)
	for i, now := range found.Strings {
		index[key{now.location(), now.Text}] = i
	}
	searched := len(found.Strings)
	var gone []String
	for _, old := range rebased(s.base, s.Earlier.Strings) {
		own := key{old.location(), old.Text}
		i, isFound := index[own]
		switch {
		case isFound:
			if now := &found.Strings[i]; now.Translation == "" {
				now.Translation = old.Translation
				now.Fuzzy = old.Fuzzy
				now.Comments = old.Comments
			}
		case s.isThere(old): // outside this search, or added by hand
			old.Obsolete = false
			index[own] = len(found.Strings)
			found.Strings = append(found.Strings, old)
		case old.Translation != "" || len(old.Comments) > 0:
			gone = append(gone, old)
		}
	}
	offerElsewhere(gone, found.Strings[:searched])
	found.addObsolete(gone)
}

func (s *search) isThere(old String) bool {
	file, err := s.base.Resolve(old.Path)
	if err != nil || file.IsFolder() {
		return false
	}
	_, there, _ := literalAt(file.Reader(), old, s.characters) // what cannot be read is kept as obsolete
	return there
}

// offerElsewhere gives the translations of strings that have just gone, as fuzzy ones, to the same texts in the same files.
func offerElsewhere(gone, now []String) {
	type key struct{ path, text string }
	offers := make(map[key]string)
	for _, old := range gone {
		if own := (key{old.Path, old.Text}); !old.Obsolete && offers[own] == "" {
			offers[own] = old.Translation
		}
	}
	for i, s := range now {
		if offer := offers[key{s.Path, s.Text}]; offer != "" && s.Translation == "" {
			now[i].Translation, now[i].Fuzzy = offer, true
		}
	}
}

func (f *Found) addObsolete(gone []String) {
	lost := 0
	for _, old := range gone {
		if !old.Obsolete {
			lost++
		}
		old.Obsolete = true
		f.Strings = append(f.Strings, old)
	}
	if lost > 0 {
		f.warn("translated strings that are no longer at their places, and are kept as obsolete entries: %d", lost)
	}
}

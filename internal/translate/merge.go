package translate

import "fmt"

// keepEarlier carries over all of a translator's work. What is no longer at its place becomes obsolete, and is offered
// as fuzzy to the same text elsewhere in its file.
func (s *search) keepEarlier(found *Found) {
	type key struct{ location, text string }
	byLocation, byText := make(map[key]int), make(map[key][]int)
	for i, now := range found.Strings {
		byLocation[key{now.location(), now.Text}] = i
		byText[key{now.Path, now.Text}] = append(byText[key{now.Path, now.Text}], i)
	}
	var gone []String
	for _, old := range s.Earlier.Strings {
		if i, same := byLocation[key{old.location(), old.Text}]; same {
			if now := &found.Strings[i]; now.Translation == "" {
				now.Translation, now.Fuzzy, now.Comments = old.Translation, old.Fuzzy, old.Comments
			}
		} else if s.isThere(old) { // outside this search, or added by hand
			old.Obsolete = false
			byLocation[key{old.location(), old.Text}] = len(found.Strings)
			found.Strings = append(found.Strings, old)
		} else if old.Translation != "" || len(old.Comments) > 0 {
			gone = append(gone, old)
		}
	}
	lost := 0
	for _, old := range gone {
		if !old.Obsolete {
			lost++
			for _, i := range byText[key{old.Path, old.Text}] {
				if now := &found.Strings[i]; now.Translation == "" {
					now.Translation, now.Fuzzy = old.Translation, old.Translation != ""
				}
			}
			delete(byText, key{old.Path, old.Text})
		}
		old.Obsolete = true
		found.Strings = append(found.Strings, old)
	}
	if lost > 0 {
		found.Warnings = append(found.Warnings, fmt.Sprintf("%d translated strings are no longer at their places, and are kept as obsolete entries", lost))
	}
}

func (s *search) isThere(old String) bool {
	file, err := s.base.Resolve(old.Path)
	if err != nil || file.IsFolder() {
		return false
	}
	_, there, _ := literalAt(file.Reader(), old, s.charset)
	return there
}

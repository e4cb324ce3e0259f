package format

import "strings"

// LineEnd returns the line end that is commonest in a text, or "" if it has none.
func LineEnd(text string) string {
	both := strings.Count(text, "\r\n")
	switch feeds, returns := strings.Count(text, "\n")-both, strings.Count(text, "\r")-both; {
	case both > feeds && both >= returns:
		return "\r\n"
	case returns > feeds:
		return "\r"
	case feeds > 0:
		return "\n"
	}
	return ""
}

// WithLineEnds gives a text the line end that is commonest in like, if that has any.
func WithLineEnds(text, like string) string {
	end := LineEnd(like)
	if end == "" {
		return text
	}
	return strings.NewReplacer("\r\n", end, "\r", end, "\n", end).Replace(text)
}

// IsRichText reports whether a text is RTF, which some editors save under any name.
func IsRichText(text string) bool { return strings.HasPrefix(text, `{\rtf`) }

// HasUTF16Mark reports whether the file starts with the byte-order mark of UTF-16, in either order.
func (s *Source) HasUTF16Mark() bool { return s.Has(0, "\xFF\xFE") || s.Has(0, "\xFE\xFF") }

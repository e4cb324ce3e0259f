package texts

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/formats/standard/text"
)

// A Language is the texts of one archive, each made fit for one line.
type Language struct {
	Archive  string // its name
	Messages map[int]string
	// Openings holds the first words of each book. Book 0 is entry 1, as entry 0 has the messages.
	Openings map[int]string
}

var archives = []string{"ENGLISH.PAK", "USA.PAK", "FRANCAIS.PAK", "DEUTSCH.PAK", "ESPAGNOL.PAK", "ITALIANO.PAK"}

type languageKey struct{}

// LanguageAround reads the texts near src, in English if there is a choice. Without any it is empty.
func LanguageAround(src *format.Source) Language {
	for _, name := range archives {
		if archive := game.FindArchive(src, name); archive != nil {
			return archive.Memo(languageKey{}, func() any { return readLanguage(archive) }).(Language)
		}
	}
	return Language{}
}

var layoutMarks = regexp.MustCompile(`#(G\d*|[A-Z])`)

func readLanguage(archive format.Place) Language {
	const longestMessage, longestOpening = 200, 48
	l := Language{archive.Name(), make(map[int]string), make(map[int]string)}
	for _, entry := range archive.Entries() {
		if !strings.HasSuffix(strings.ToLower(entry.Name()), Ending) {
			continue
		}
		content, _ := text.Decode(entry.Source(), charsetOption) // its own conversion reports damage
		if content == nil {
			continue
		}
		if number := format.LeadingNumber(entry.Name()); number != 0 {
			l.Openings[number-1] = oneLine(layoutMarks.ReplaceAllString(content.Content, " "), longestOpening)
			continue
		}
		for line := range strings.Lines(content.Content) {
			mark, message, _ := strings.Cut(line, ":")
			if number, err := strconv.Atoi(strings.TrimPrefix(mark, "@")); err == nil && number >= 0 && mark[0] == '@' {
				l.Messages[number] = oneLine(message, longestMessage)
			}
		}
	}
	return l
}

func oneLine(content string, longest int) string {
	words := strings.FieldsFunc(content, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > longest {
		return string(line[:longest]) + "..."
	}
	return string(line)
}

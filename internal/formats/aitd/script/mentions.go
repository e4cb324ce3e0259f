package script

import (
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/formats/aitd/tables"
	"github.com/trowel/trowel/internal/formats/aitd/texts"
)

// A mention is a place where a text names something that another file of the game holds.
type mention struct {
	of           noun
	number, line int
}

// mention notes the number that was read last.
func (a *assembler) mention(of noun, number int) {
	if number >= 0 {
		a.mentions = append(a.mentions, mention{of, number, a.last.line})
	}
}

// A stock is the things of one noun that the game has.
type stock struct {
	file, thing string
	has         func(number int) bool
}

// stocksAround leaves out the nouns whose files are not near src.
func stocksAround(src *format.Source) map[noun]stock {
	stocks := make(map[noun]stock)
	if place := src.Find(tables.VariablesName); place != nil {
		count := int(place.Source().Size() / 2)
		stocks[variable] = stock{place.Name(), "variable", func(n int) bool { return n < count }}
	}
	if count := len(tables.ObjectsAround(src)); count > 0 {
		stocks[object] = stock{tables.ObjectsName, "object", func(n int) bool { return n < count }}
	}
	if language := texts.LanguageAround(src); len(language.Messages) > 0 {
		stocks[message] = stock{language.Archive, "message", isKeyOf(language.Messages)}
		stocks[book] = stock{language.Archive, "book", isKeyOf(language.Openings)}
	}
	addArchive := func(of noun, name, thing string) {
		if archive := game.FindArchive(src, name); archive != nil {
			stocks[of] = stock{archive.Name(), thing, func(n int) bool { return game.Entry(archive, n) != nil }}
		}
	}
	addArchive(routine, game.ScriptArchive, "script")
	addArchive(route, game.TrackArchive, "track")
	addArchive(body, game.BodyArchive, "body")
	addArchive(animation, game.AnimArchive, "animation")
	return stocks
}

func isKeyOf(texts map[int]string) func(int) bool {
	return func(number int) bool {
		_, has := texts[number]
		return has
	}
}

// checkMentions only warns, as the same job may add what is missing.
func (a *assembler) checkMentions(w *format.Writing) {
	const mostWarnings = 20
	stocks := stocksAround(w.Surroundings())
	warned := make(map[mention]bool)
	for _, m := range a.mentions {
		stock, isNear := stocks[m.of]
		onAnyLine := mention{of: m.of, number: m.number}
		if !isNear || stock.has(m.number) || warned[onAnyLine] {
			continue
		}
		if len(warned) == mostWarnings {
			w.Warn("from line %d on, the text names more that the game lacks", m.line)
			return
		}
		warned[onAnyLine] = true
		w.Warn("line %d: %s has no %s %d", m.line, stock.file, stock.thing, m.number)
	}
}

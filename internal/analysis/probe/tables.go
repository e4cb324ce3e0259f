package probe

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/analysis/probe/table"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Inferred opens an unknown archive by the table that is found in it.
var Inferred = &format.Format{
	ID:       "inferred",
	Title:    "Unknown archive, by its inferred table",
	Kind:     media.KindArchive,
	Evidence: format.Verified,
	Options:  []format.Option{guessOption},
	Members: func(src *format.Source) (members []format.Member, err error) {
		tables, _ := table.Infer(src, src.Size())
		n := src.Int(guessOption) - 1
		if n >= len(tables) {
			return nil, fault.Join(src.Readable(), fault.Unsupported("no table was found"))
		}
		for i, m := range tables[n].Members {
			path := strings.FieldsFunc(m.Name, func(r rune) bool { return r == '/' || r == '\\' })
			if len(path) == 0 {
				path = []string{fmt.Sprintf("%03d", i)}
			}
			member := src.Stored(path, m.Offset, m.Size)
			member.ModTime, members = m.ModTime, append(members, member)
		}
		return members, nil
	},
}

var guessOption = format.Option{Key: "guess", Help: "which of the tables that probe lists", Default: "1", Min: 1, Max: 3}

func (p *prober) tables() {
	tables, complete := table.Infer(p.src, p.src.Size())
	if !complete && len(tables) == 0 {
		p.Sampled = append(p.Sampled, "tables: the search used up its allowance in places")
	}
	for i, t := range tables {
		guess := Guess{Kind: KindTable, Title: fmt.Sprintf("an archive of %d members: %s", len(t.Members), t.Shape),
			Confidence: 1 - 0.5*math.Exp2(-(t.Bits-table.Threshold)/12) - 0.05*float64(i), Evidence: t.Evidence,
			Size: p.src.Size(), Format: Inferred.ID, Layout: t.Layout}
		if i > 0 {
			guess.Settings = format.Settings{guessOption.Key: strconv.Itoa(i + 1)}
		}
		if known, tried := p.knownMembers(t.Members); known > 0 {
			guess.Evidence = append(guess.Evidence, fmt.Sprintf("%d of the first %d members are of a known format", known, tried))
		}
		p.Guesses = append(p.Guesses, guess)
	}
}

func (p *prober) knownMembers(members []table.Member) (known, tried int) {
	members = members[:min(len(members), 200)]
	for _, m := range members {
		if p.knowledge.identify(p.src.Slice(m.Offset, m.Size)) != nil {
			known++
		}
	}
	return known, len(members)
}

package probe

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/analysis/probe/table"
	"github.com/trowel/trowel/internal/format"
)

// inferTables searches a file, and the files beside it that may be its index.
// An error tells of bytes that could not be read, so that a table may be missed or cut short.
func (k Knowledge) inferTables(src *format.Source) (tables []table.Table, complete bool, err error) {
	var known []table.Known
	for _, s := range k.Signatures {
		length := func(offset int64) int64 { return s.Length(src.Slice(offset, src.Size())) }
		known = append(known, table.Known{Magic: s.Magic, Length: length})
	}
	watched := &watchedSource{Source: src}
	tables, complete = table.Infer(table.File{Data: watched, Size: src.Size()}, indexesFor(src), known)
	return tables, complete, cmp.Or(src.Readable(), watched.err)
}

// A watchedSource keeps the first error in reading, which the search itself passes over.
type watchedSource struct {
	*format.Source
	err error
}

func (w *watchedSource) ReadAt(p []byte, at int64) (int, error) {
	n, err := w.Source.ReadAt(p, at)
	if n < len(p) && w.err == nil {
		w.err = fmt.Errorf("at offset %d: %w", at+int64(n), err)
	}
	return n, err
}

// indexesFor returns the few small files that --with names, or whose names are most like this one's.
func indexesFor(src *format.Source) (indexes []table.File) {
	const most, mostOpened, fewFiles, largest = 3, 16, 4, 16 << 20
	candidates := slices.Clone(src.With())
	if around := src.Around(); len(around) > 0 {
		name, entries := src.Name(), slices.Clone(around[0].Entries())
		if len(entries) > fewFiles {
			entries = slices.DeleteFunc(entries, func(p format.Place) bool { return kinship(name, p.Name()) == 0 })
		}
		slices.SortStableFunc(entries, func(a, b format.Place) int { return cmp.Compare(kinship(name, b.Name()), kinship(name, a.Name())) })
		candidates = append(candidates, entries...)
	}
	for _, place := range candidates[:min(len(candidates), mostOpened)] {
		if place.IsFolder() || len(indexes) == most {
			continue
		}
		if index := place.Source(); index.Size() >= 12 && index.Size() <= min(src.Size()/3, largest) {
			indexes = append(indexes, table.File{Name: place.Name(), Data: index, Size: index.Size()})
		}
	}
	return indexes
}

// kinship rates how likely one name is that of the other's index. 0 is not at all.
func kinship(archive, index string) (score int) {
	archive, index = strings.ToLower(archive), strings.ToLower(index)
	stem, indexStem := strings.TrimSuffix(archive, path.Ext(archive)), strings.TrimSuffix(index, path.Ext(index))
	common := 0
	for common < min(len(stem), len(indexStem)) && stem[common] == indexStem[common] {
		common++
	}
	isHint := func(hint string) bool { return strings.Contains(index, hint) && !strings.Contains(archive, hint) }
	if slices.ContainsFunc([]string{"head", "hed", "hdr", "idx", "index", "dir", "tab", "toc", "fat"}, isHint) {
		score = 8
	}
	switch {
	case stem == indexStem || archive == indexStem:
		return score + 32
	case common >= 3 && score > 0:
		return score + min(common, 16)
	case common >= 3 && path.Ext(archive) != path.Ext(index):
		return min(common, 7)
	}
	return score
}

func (p *prober) tables() {
	tables, complete, err := p.knowledge.inferTables(p.src)
	p.err = cmp.Or(p.err, err)
	if !complete && len(tables) == 0 {
		p.Sampled = append(p.Sampled, "tables: the search used up its allowance in places")
	}
	for i, t := range tables {
		guess := Guess{Kind: KindTable, Title: fmt.Sprintf("an archive of %d members: %s", len(t.Members), t.Shape),
			Confidence: t.Confidence, Evidence: t.Evidence, Size: p.src.Size(), Format: inferredID, Layout: t.Layout,
			Description: describeTable(p.src.Name(), t)}
		if known, tried := p.knownMembers(t.Members); known > 0 {
			guess.Evidence = append(guess.Evidence, fmt.Sprintf("%d of the first %d members are of a known format", known, tried))
		}
		if t.Confidence < table.Sure {
			guess.Kind, guess.Title = KindLead, "a partial lead: perhaps "+guess.Title
		}
		if guess.Kind == KindLead || i > 0 {
			guess.Settings = format.Settings{guessOption.Key: strconv.Itoa(i + 1)}
		}
		for _, doubt := range t.Doubts {
			guess.Evidence = append(guess.Evidence, "but "+doubt)
		}
		p.Guesses = append(p.Guesses, guess)
	}
}

func (p *prober) knownMembers(members []table.Member) (known, tried int) {
	members = members[:min(len(members), 100)]
	for _, m := range members {
		if p.knowledge.identify(p.src.Slice(m.Offset, m.Size)) != nil {
			known++
		}
	}
	return known, len(members)
}

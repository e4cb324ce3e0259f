// Package script turns the scripts and tracks of Alone in the Dark into text and back, and tells from the scripts
// which animations go with which body.
package script

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// The endings of an archive's entries.
const (
	Ending      = ".script"
	TrackEnding = ".track"
)

var (
	// Format is what an object does in each frame.
	Format = scripts.format("Alone in the Dark script")
	// Track is a route that an actor follows.
	Track = tracks.format("Alone in the Dark track of an actor")
)

const auto = "auto"

// listingMemory bounds a program at 256 KiB, far past what the games load.
const listingMemory = 4096

func (l *language) format(title string) *format.Format {
	return &format.Format{
		ID:       l.id,
		Title:    title,
		Kind:     media.KindText,
		Evidence: format.Verified,
		Options:  []format.Option{l.option()},
		Probe:    l.probe,
		Describe: l.describe,
		Parts:    format.OnePart(l.decode),
		Write:    format.Writers{Encode: format.EncodeOne(l.encode)},
	}
}

func (l *language) dialectNames() (names []string) {
	for _, d := range l.dialects {
		names = append(names, d.name)
	}
	return names
}

func (l *language) option() format.Option {
	return format.Option{Key: "dialect", Help: "the game whose codes a " + l.noun + " has; auto takes the one that fits its whole archive",
		Default: auto, Choices: append([]string{auto}, l.dialectNames()...)}
}

// probe is for a file outside its archive. No code is past 255, so the second byte tells it from text.
func (l *language) probe(src *format.Source) format.Match {
	if head := src.Head(); len(head) < 2 || head[1]&0x7F != 0 || !src.HasEnding(l.ending) {
		return format.Match{}
	}
	if data, err := contentOf(src); err == nil && slices.Contains(l.failures(data), 0) {
		return format.Match{Score: format.Likely}
	}
	return format.Match{Score: format.Guess}
}

func contentOf(src *format.Source) ([]byte, error) {
	if err := src.Limits().CheckMemory("a listing of this size", listingMemory*src.Size()); err != nil {
		return nil, err
	}
	return src.Bytes()
}

// failures counts, for each dialect, the programs that do not parse in it.
func (l *language) failures(programs ...[]byte) []int {
	counts := make([]int, len(l.dialects))
	for i, d := range l.dialects {
		for _, data := range programs {
			if _, err := l.read(data, d); err != nil {
				counts[i]++
			}
		}
	}
	return counts
}

// largestArchive is the bytes of all programs that are read together. The first game's scripts have under a tenth of it.
const largestArchive = 1 << 20

// programsIn returns those of an archive, or of the folder that it was extracted to, by their numbers.
// If they pass largestArchive, it returns none.
func (l *language) programsIn(place format.Place) (programs map[int][]byte, fit bool) {
	programs = make(map[int][]byte)
	var total int64
	for _, entry := range place.Entries() {
		number := format.LeadingNumber(entry.Name())
		if number < 0 || entry.IsFolder() || !strings.EqualFold(path.Ext(entry.Name()), l.ending) {
			continue
		}
		src := entry.Source()
		total += src.Size()
		if total > largestArchive {
			return nil, false
		}
		programs[number], _ = contentOf(src) // its own conversion reports damage
	}
	return programs, true
}

// failuresIn is failures of all the programs in a place.
func (l *language) failuresIn(place format.Place) []int {
	return place.Memo(l, func() any {
		programs, _ := l.programsIn(place) // without any, each program must tell its own dialect
		return l.failures(slices.Collect(maps.Values(programs))...)
	}).([]int)
}

func (l *language) likeliest(failures []int) *dialect {
	return l.dialects[slices.Index(failures, slices.Min(failures))]
}

// dialectOf goes by the whole archive, as nothing marks the dialect and a short program fits several.
func (l *language) dialectOf(src *format.Source, data []byte) *dialect {
	if d := l.dialect(src.Option(l.option())); d != nil {
		return d
	}
	failures := l.failures(data)
	if around := src.Around(); len(around) > 0 {
		for i, count := range l.failuresIn(around[0]) {
			failures[i] += count
		}
	}
	return l.likeliest(failures)
}

func (l *language) open(src *format.Source) (*program, error) {
	data, err := contentOf(src)
	if err != nil {
		return nil, err
	}
	p, err := l.read(data, l.dialectOf(src, data))
	for _, in := range p.understood() {
		src.Explain(in.name, int64(2*in.at), int64(2*(in.next-in.at)))
	}
	return p, err
}

func (p *program) evidence() format.Evidence {
	if p.dialect == p.dialects[0] {
		return format.Verified
	}
	return format.Documented
}

func (l *language) describe(src *format.Source) (format.Facts, error) {
	p, err := l.open(src)
	if p == nil {
		return nil, err
	}
	return format.Facts{"instructions": len(p.understood()), "dialect": p.dialect.name, "dialect_evidence": string(p.evidence())}, err
}

func (l *language) decode(src *format.Source) (*media.Text, error) {
	p, err := l.open(src)
	if p == nil {
		return nil, err
	}
	var remarks []string
	if p.evidence() == format.Documented {
		remarks = append(remarks, "This dialect is documented: it follows descriptions, and has met no real file.")
		if src.Option(l.option()) == auto {
			remarks = append(remarks, "It is a guess from what parses; --set dialect= names another.")
		}
	}
	names := new(Names)
	if l == scripts {
		names = NamesAround(src)
		if owners := CastAround(src).owners[format.LeadingNumber(src.Name())]; len(owners) > 0 {
			remarks = append(remarks, "Run by "+names.objectList(owners, p.dialect)+".")
		}
	}
	if err != nil {
		remarks = append(remarks, "Damaged: "+err.Error())
	}
	return &media.Text{Content: p.text(names, remarks)}, err
}

func (l *language) encode(w *format.Writing, edit format.Edit) error {
	text, err := edit.Text()
	if err != nil {
		return err
	}
	wanted := l.dialect(w.Option(l.option()))
	if w.Original != nil && wanted == nil {
		data, _ := contentOf(w.Original) // its archive still tells
		wanted = l.dialectOf(w.Original, data)
	}
	a, err := l.assemble(text.Content, cmp.Or(wanted, l.dialects[0]))
	if err != nil {
		if w.Original != nil && len(edit.Files) > 0 { // the error is then told of the game's file
			err = fmt.Errorf("%s: %w", edit.Files[0].Name(), err)
		}
		return err
	}
	if wanted != nil && a.dialect != wanted {
		w.Warn("the text is in the dialect %s, and the game seems to take %s", a.dialect.name, wanted.name)
	}
	if a.dialect.cache == 0 {
		w.Warn("the dialect %s follows descriptions, and the size of its game's cache is not known", a.dialect.name)
	}
	a.checkMentions(w)
	return w.Put(a.bytes())
}

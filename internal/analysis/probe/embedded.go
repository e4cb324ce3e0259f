package probe

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

const (
	scanLimit = 1 << 30
	// maxCandidates bounds the magic numbers that are tried in one file.
	maxCandidates = 200_000
)

// A find is a file inside another.
type find struct {
	offset, size int64
	formatID     string
}

func (f find) stored(src *format.Source) format.Member {
	return src.Stored([]string{fmt.Sprintf("%08X.%s", f.offset, f.formatID)}, f.offset, f.size)
}

// identify returns the format whose probe is sure of src and whose parser finds no damage in its headers, or nil.
func (k Knowledge) identify(src *format.Source) (found *format.Format) {
	var err error
	defer fault.Guard(&err)
	src = format.NewSource("", src, src.Size(), nil, format.Env{Limits: src.Limits()})
	for _, f := range k.Formats {
		if f.Probe == nil || src.Size() == 0 || f.Probe(src).Score < format.Likely {
			continue
		}
		if f.Describe != nil {
			_, err = f.Describe(src)
		} else if f.Members != nil {
			_, err = f.Members(src)
		}
		if !errors.Is(err, fault.ErrDamaged) && (err == nil || !f.Everyday) {
			return f
		}
	}
	return nil
}

// A scanner looks for known files by their magic numbers.
type scanner struct {
	Knowledge
	src        *format.Source
	finds      []find
	free       int64 // where the last find ends
	candidates int
}

// scan returns the files that do not lie inside each other, and how far it looked.
func (k Knowledge) scan(ctx context.Context, src *format.Source) (finds []find, end int64, err error) {
	const step, longestMagic = 1 << 20, 32
	var starts [1 << 16]bool
	for _, signature := range k.Signatures {
		starts[binary.BigEndian.Uint16([]byte(signature.Magic))] = true
	}
	s := &scanner{Knowledge: k, src: src}
	buffer := make([]byte, min(step+longestMagic, src.Size()))
	for end < min(src.Size(), scanLimit) && ctx.Err() == nil {
		data := buffer[:min(int64(len(buffer)), src.Size()-end)]
		if err := binio.ReadFull(src, data, end); err != nil {
			return s.finds, end, fmt.Errorf("at offset %d: %w", end, err)
		}
		for i := range min(step, len(data)-1) {
			if !starts[binary.BigEndian.Uint16(data[i:])] {
				continue
			}
			if s.candidates >= maxCandidates {
				return s.finds, max(end+int64(i), s.free), nil
			}
			s.try(end+int64(i), data[i:])
		}
		end = max(end+step, s.free)
	}
	return s.finds, min(end, src.Size()), nil
}

// try keeps the file that starts at an offset with some bytes, if there is one.
func (s *scanner) try(at int64, head []byte) {
	for _, signature := range s.Signatures {
		if at < s.free || !bytes.HasPrefix(head, []byte(signature.Magic)) {
			continue
		}
		s.candidates++
		size := signature.Length(s.src.Slice(at, s.src.Size()))
		if size <= 0 || size > s.src.Size()-at {
			continue
		}
		if f := s.identify(s.src.Slice(at, size)); f != nil && size < s.src.Size() {
			s.finds, s.free = append(s.finds, find{at, size, f.ID}), at+size
		} else {
			s.candidates += int(size >> 12) // a long candidate has cost more than a short one
		}
	}
}

// carve is a finder of known files alone.
func (k Knowledge) carve(ctx context.Context, src *format.Source) (all []dugUp, err error) {
	files, end, err := k.scan(ctx, src)
	if end < src.Size() && err == nil {
		src.Warn("embedded files: only the first %d KB were searched", end>>10)
	}
	for _, f := range files {
		all = append(all, dugUp{find: f})
	}
	return all, err
}

// Carved returns the format that opens any file as the known files inside it.
func Carved(k Knowledge) *format.Format { return finder(k.carve).carved() }

func (carve finder) carved() *format.Format {
	return &format.Format{
		ID:       carvedID,
		Title:    "Any file, as the known files embedded in it",
		Kind:     media.KindArchive,
		Evidence: format.Documented,
		Members: func(src *format.Source) (members []format.Member, err error) {
			finds, err := carve(context.Background(), src)
			for _, f := range finds {
				members = append(members, f.member(src))
			}
			return members, err
		},
		Record: func(src *format.Source) (records []json.RawMessage) {
			finds, _ := carve(context.Background(), src) // Members has the error
			for _, f := range finds {
				records = append(records, f.record())
			}
			return records
		},
		Recall: func(records []json.RawMessage) *format.Format { return recalled(records).carved() },
		Write:  format.Writers{Container: format.ReplacingOnly(carve.putBack)},
	}
}

const carvedID = "carved"

func (p *prober) embedded() {
	finds, end, err := p.knowledge.scan(p.ctx, p.src)
	p.err = fault.Join(p.err, err)
	if end < p.src.Size() {
		p.Sampled = append(p.Sampled, fmt.Sprintf("embedded files: only the first %d KB", end>>10))
	}
	if len(finds) == 0 {
		return
	}
	guess := Guess{Kind: KindEmbedded, Confidence: 0.9, Offset: finds[0].offset, Format: carvedID}
	counts := make(map[string]int)
	for i, f := range finds {
		counts[f.formatID]++
		if i < 8 {
			text := fmt.Sprintf("%s of %d bytes at %d, accepted by its parser", f.formatID, f.size, f.offset)
			guess.Evidence = append(guess.Evidence, text)
		}
		guess.Size += f.size
		p.files = append(p.files, f.asRange())
	}
	var list []string
	for _, id := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, fmt.Sprint(counts[id], " ", id))
	}
	percent := 100 * float64(guess.Size) / float64(p.src.Size())
	guess.Title = fmt.Sprintf("embedded files, %.0f%% of the bytes: %s", percent, strings.Join(list, ", "))
	p.Guesses = append(p.Guesses, guess)
}

package probe

import (
	"bytes"
	"context"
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
	scanLimit     = 1 << 30
	maxCandidates = 200_000
)

// A find is a file inside another.
type find struct {
	offset, size int64
	format       *format.Format
}

func (f find) stored(src *format.Source) format.Member {
	return src.Stored([]string{fmt.Sprintf("%08X.%s", f.offset, f.format.ID)}, f.offset, f.size)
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

// scan returns the files that do not lie inside each other, and how far it looked.
func (k Knowledge) scan(ctx context.Context, src *format.Source) (finds []find, end int64, err error) {
	const step, overlap = 1 << 20, 32
	var starts [1 << 16]bool
	for _, s := range k.Signatures {
		starts[uint16(s.Magic[0])<<8|uint16(s.Magic[1])] = true
	}
	buffer := make([]byte, min(step+overlap, src.Size()))
	var free int64 // where the last find ends
	for candidates := 0; end < min(src.Size(), scanLimit) && candidates < maxCandidates && ctx.Err() == nil; end = max(end+step, free) {
		data := buffer[:min(int64(len(buffer)), src.Size()-end)]
		if err := binio.ReadFull(src, data, end); err != nil {
			return finds, end, fmt.Errorf("at offset %d: %w", end, err)
		}
		for i := 0; i < min(step, len(data)-1) && candidates < maxCandidates; i++ {
			if !starts[uint16(data[i])<<8|uint16(data[i+1])] || end+int64(i) < free {
				continue
			}
			for _, s := range k.Signatures {
				if at := end + int64(i); at >= free && bytes.HasPrefix(data[i:], []byte(s.Magic)) {
					size := s.Length(src.Slice(at, src.Size()))
					candidates++
					if size <= 0 || size > src.Size()-at {
						continue
					}
					if f := k.identify(src.Slice(at, size)); f != nil && size < src.Size() {
						finds, free = append(finds, find{at, size, f}), at+size
					} else {
						candidates += int(size >> 12) // a long candidate has cost more than a short one
					}
				}
			}
		}
	}
	return finds, min(end, src.Size()), nil
}

// Carved returns the format that opens any file as the known files inside it.
func Carved(k Knowledge) *format.Format {
	return &format.Format{
		ID:       carvedID,
		Title:    "Any file, as the known files embedded in it",
		Kind:     media.KindArchive,
		Evidence: format.Documented,
		Members: func(src *format.Source) (members []format.Member, err error) {
			finds, end, err := k.scan(context.Background(), src)
			if end < src.Size() && err == nil {
				src.Warn("only the first %d bytes were searched", end)
			}
			for _, f := range finds {
				members = append(members, f.stored(src))
			}
			return members, err
		},
	}
}

const carvedID = "carved"

func (p *prober) embedded() {
	finds, end, err := p.knowledge.scan(p.ctx, p.src)
	p.files, p.err = finds, fault.Join(p.err, err)
	if end < p.src.Size() {
		p.Sampled = append(p.Sampled, fmt.Sprintf("embedded files: only the first %d KB", end>>10))
	}
	if len(finds) == 0 {
		return
	}
	guess := Guess{Kind: KindEmbedded, Confidence: 0.9, Offset: finds[0].offset, Format: carvedID}
	counts := make(map[string]int)
	for i, f := range finds {
		counts[f.format.ID]++
		if i < 8 {
			guess.Evidence = append(guess.Evidence, fmt.Sprintf("%s of %d bytes at %d, accepted by its parser", f.format.ID, f.size, f.offset))
		}
		guess.Size += f.size
	}
	var list []string
	for _, id := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, fmt.Sprint(counts[id], " ", id))
	}
	guess.Title = fmt.Sprintf("embedded files, %.0f%% of the bytes: %s", 100*float64(guess.Size)/float64(p.src.Size()), strings.Join(list, ", "))
	p.Guesses = append(p.Guesses, guess)
}

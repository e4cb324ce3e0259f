package testkit

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/disasm"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Source returns data as a lone file, with settings given as KEY=VALUE.
func Source(name string, data []byte, settings ...string) *format.Source {
	env := format.Env{Settings: format.Settings{}}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		env.Settings[key] = value
	}
	return format.FromBytes(name, data, env)
}

// Decode returns the first part of a file, and what listing and decoding it lost.
func Decode[M media.Media](t testing.TB, f *format.Format, src *format.Source) (M, error) {
	t.Helper()
	parts, err := f.Parts(src)
	if len(parts) == 0 {
		t.Fatalf("there are no parts: %v", err)
	}
	decoded, lost := parts[0].Decode()
	m, _ := decoded.(M)
	return m, fault.Join(err, lost)
}

// WantError fails unless err is of a kind and holds each of the texts.
func WantError(t testing.TB, err, kind error, texts ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("the error is %v, want one of the kind %q", err, kind)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the error %q lacks %q", err, text)
		}
	}
}

// Fuzz checks that no input makes a format panic, or fail with an error of no kind.
func Fuzz(f *testing.F, of *format.Format, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
		f.Add(seed[:len(seed)/2])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, err := range Exercise(of, Source("fuzz", data)) {
			if err != nil && !errors.Is(err, fault.ErrDamaged) && !errors.Is(err, fault.ErrUnsupported) && !errors.Is(err, fault.ErrLimit) {
				t.Errorf("an error of no kind: %v", err)
			}
		}
	})
}

// Exercise calls all that a format can do, as if the user had named it, and returns the errors.
func Exercise(f *format.Format, src *format.Source) (errs []error) {
	const enough = 64 // members, parts or frames
	if f.Probe != nil && src.Size() > 0 {
		f.Probe(src)
	}
	if f.Describe != nil {
		_, err := f.Describe(src)
		errs = append(errs, err)
	}
	if f.Members != nil {
		members, err := f.Members(src)
		errs = append(errs, err)
		for _, member := range members[:min(len(members), enough)] {
			if member.Size < 1<<24 {
				errs = append(errs, member.CopyTo(io.Discard))
			}
		}
	}
	if f.Program != nil {
		p, err := f.Program(src)
		if errs = append(errs, err); p != nil {
			listing := disasm.New(p)
			listing.Symbols()
			for _, b := range listing.Blocks()[:min(len(listing.Blocks()), enough)] {
				listing.Pseudocode(b)
			}
		}
	}
	if f.Parts != nil {
		parts, err := f.Parts(src)
		errs = append(errs, err)
		for _, part := range parts[:min(len(parts), enough)] {
			m, err := part.Decode()
			errs = append(append(errs, err), Play(m, enough)...)
		}
	}
	return errs
}

// Play reads the start of a sound or a movie, and returns the errors.
func Play(m media.Media, frames int) (errs []error) {
	switch m := m.(type) {
	case *media.Sound:
		start := *m
		start.Length = min(m.Length, 1<<18)
		_, err := start.Samples()
		return []error{err}
	case *media.Movie:
		reader := m.Open()
		for n := range min(len(m.Times), frames) {
			_, err := reader.Frame(n)
			errs = append(errs, err)
		}
		if m.Sound != nil {
			errs = append(errs, Play(m.Sound, frames)...)
		}
	}
	return errs
}

package testkit

import (
	"bytes"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Source returns data as a lone file, with settings given as KEY=VALUE.
func Source(name string, data []byte, settings ...string) *format.Source {
	return format.FromBytes(name, data, format.Env{Settings: settingsOf(settings)})
}

func settingsOf(pairs []string) format.Settings {
	settings := format.Settings{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		settings[key] = value
	}
	return settings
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

// Content returns the bytes of a member, as far as they can be read.
func Content(m format.Member) ([]byte, error) {
	var data bytes.Buffer
	err := m.CopyTo(&data)
	return data.Bytes(), err
}

// Package cd holds what cue sheets and CHD files share: a list of tracks, shown as the files of the
// first data track and a WAV file for each audio track. It also names the discs of other machines.
package cd

import (
	"fmt"
	"io"
	"slices"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/interchange/wav"
)

// A Track is one track of a disc, from its index 1 on.
type Track struct {
	Number int
	Audio  bool
	// Content is the 2048 data bytes of each sector, or for audio 16-bit stereo samples at 44100 Hz.
	Content *io.SectionReader
	// Sectors are the stored bytes, in which Layout finds the Content. Their Outer tells where they lie.
	Sectors   *io.SectionReader
	Layout    cdsector.Layout
	Metadata  string // a CHD's
	BigEndian bool
	Err       error // the track is missing or cut
}

// Describe gives the facts of a disc.
func Describe(src *format.Source, tracks []Track) (format.Facts, error) {
	facts := format.Facts{"system": "audio CD"}
	var err error
	if first := slices.IndexFunc(tracks, isData); first >= 0 {
		var volume *opera.Volume
		if volume, facts["system"], err = openVolume(src, tracks[first]); volume != nil {
			facts = volume.Facts()
		}
	}
	audio := 0
	for _, track := range tracks {
		if track.Audio {
			audio++
		}
	}
	facts["tracks"], facts["audio_tracks"] = len(tracks), audio
	return facts, err
}

func isData(track Track) bool { return !track.Audio }

// Members lists the files of the first data track, and then the other tracks.
func Members(src *format.Source, tracks []Track) ([]format.Member, error) {
	var members []format.Member
	var err error
	first := slices.IndexFunc(tracks, isData)
	if first >= 0 {
		var volume *opera.Volume
		if volume, _, err = openVolume(src, tracks[first]); volume != nil {
			members, err = volume.Members()
		}
	}
	for i, track := range tracks {
		if i != first {
			members = append(members, track.member())
		}
	}
	return members, err
}

func openVolume(src *format.Source, track Track) (volume *opera.Volume, system string, err error) {
	if track.Content == nil {
		return nil, "unknown", track.Err
	}
	data := src.View(track.Content, track.Content.Size())
	if volume, err = opera.Open(data); err == nil {
		return volume, "", nil
	}
	if system := systemOf(data); system != "" {
		return nil, system, noVolume(system)
	}
	if unreadable := fault.Join(track.Err, data.Readable()); unreadable != nil {
		return nil, "unknown", fmt.Errorf("track %d: %w", track.Number, unreadable)
	}
	return nil, "unknown", fmt.Errorf("track %d has no Opera volume: %w", track.Number, err)
}

func (t Track) member() format.Member {
	name, content := fmt.Sprintf("Track %02d.iso", t.Number), t.Content
	if t.Audio {
		name = fmt.Sprintf("Track %02d.wav", t.Number)
		if content != nil {
			content = t.asWAV()
		}
	}
	member := format.Member{Path: []string{name}, Err: t.Err}
	if content != nil {
		member.Size, member.Open = content.Size(), func() (io.ReaderAt, error) { return content, nil }
	}
	return member
}

// Rate is that of CD audio.
const Rate = 44100

func (t Track) asWAV() *io.SectionReader {
	frames := t.Content.Size() / 4
	file := wavFile{header: wav.Header(Rate, 2, frames), track: t}
	return io.NewSectionReader(file, 0, int64(len(file.header))+4*frames)
}

type wavFile struct {
	header []byte
	track  Track
}

func (f wavFile) ReadAt(p []byte, at int64) (int, error) {
	done := copy(p, f.header[min(at, int64(len(f.header))):])
	p, at = p[done:], max(at-int64(len(f.header)), 0)
	if len(p) == 0 {
		return done, nil
	}
	var samples io.ReaderAt = f.track.Content
	if f.track.BigEndian {
		samples = Swapped{samples}
	}
	n, err := samples.ReadAt(p, at)
	return done + n, err
}

// Swapped reads 16-bit samples in the other byte order.
type Swapped struct{ io.ReaderAt }

// ReadAt implements io.ReaderAt.
func (s Swapped) ReadAt(p []byte, at int64) (int, error) {
	odd := int(at & 1)
	pairs := make([]byte, (odd+len(p)+1)&^1)
	n, err := s.ReaderAt.ReadAt(pairs, at-int64(odd))
	n &^= 1
	for i := 0; i < n; i += 2 {
		pairs[i], pairs[i+1] = pairs[i+1], pairs[i]
	}
	return copy(p, pairs[min(odd, n):n]), err
}

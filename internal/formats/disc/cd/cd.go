// Package cd holds what cue sheets and CHD files share: a list of tracks, shown as the files of the
// first data track and a WAV file for each audio track. It also names the discs of other machines.
package cd

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/formats/standard/everyday"
)

// MaxTracks is as many as a CD can number.
const MaxTracks = 99

// A Track is one track of a disc, from its index 1 on.
type Track struct {
	Number int
	Audio  bool
	// Content is the 2048 data bytes of each sector, or for audio 16-bit stereo samples at 44100 Hz.
	Content *cdsector.Track
	// Pregap is the stored Content between index 0 and index 1 of an audio track, or nil.
	Pregap *io.SectionReader
	// DataGap is the stored sectors between index 0 and index 1 of a cue sheet's data track.
	DataGap *io.SectionReader
	// Sectors are the stored bytes, in which Layout finds the Content. Their Outer tells where they lie.
	Sectors   *io.SectionReader
	Layout    cdsector.Layout
	Metadata  string // a CHD's
	BigEndian bool
	FromWAV   bool  // which need not end with a sector
	Err       error // the track is missing or cut
}

// Describe gives the facts of a disc.
func Describe(src *format.Source, tracks []Track) (format.Facts, error) {
	facts, err := describeData(src, tracks)
	audio := 0
	for _, track := range tracks {
		if track.Audio {
			audio++
		}
		if track.Err != nil && !errors.Is(err, track.Err) {
			err = fault.Join(err, track.Err)
		}
	}
	facts["tracks"], facts["audio_tracks"] = len(tracks), audio
	return facts, err
}

// describeData gives the facts of the first data track.
func describeData(src *format.Source, tracks []Track) (format.Facts, error) {
	first := slices.IndexFunc(tracks, isData)
	if first < 0 {
		return format.Facts{"system": "audio CD"}, nil
	}
	volume, system, err := openVolume(src, tracks[first])
	if volume == nil {
		return format.Facts{"system": system}, err
	}
	return volume.Facts(), volume.CheckLength()
}

func isData(track Track) bool { return !track.Audio }

// Members lists the files of the first data track, then the other tracks, and then the pregaps that are not silent.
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
	for _, track := range tracks {
		if track.hasSoundInPregap() {
			members = append(members, track.wavMember(fmt.Sprintf("Track %02d pregap.wav", track.Number), track.Pregap))
		}
	}
	return members, err
}

// openVolume names the machine that a track is for if it has no Opera volume.
func openVolume(src *format.Source, track Track) (volume *opera.Volume, system string, err error) {
	if track.Content == nil {
		return nil, "unknown", track.Err
	}
	data := src.CheckedView(track.Content, track.Content.Size(), track.Content.Damage)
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
	name := fmt.Sprintf("Track %02d.iso", t.Number)
	if t.Audio {
		name = fmt.Sprintf("Track %02d.wav", t.Number)
	}
	member := format.Member{Path: []string{name}}
	if t.Content != nil && t.Audio {
		member = t.wavMember(name, t.Content.SectionReader)
		member.Rules = format.Settings{everyday.CDAudio.Key: "true"} // so that an edit shows at once as the disc will have it
		if left := t.Content.Remainder(); left != 0 && !t.FromWAV {  // a sheet states no lengths, so nothing else shows a cut
			cut := fault.Damaged("%s ends %d bytes into a sector, so its file is cut short", t.Name(), left)
			member.Damage = func(_, _ int64) error { return cut }
		}
	} else if t.Content != nil {
		member.Size, member.Damage = t.Content.Size(), t.Content.Damage
		member.Open = func() (io.ReaderAt, error) { return t.Content, nil }
	}
	member.Err = t.Err
	return member
}

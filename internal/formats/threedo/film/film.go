// Package film reads standalone FILM movies: a table of samples, which are Cinepak frames or runs of sound.
package film

import (
	"math"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cinepak"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/format/video"
	"github.com/trowel/trowel/media"
)

// Format is the 3DO's FILM, which has no DataStreamer chunks around it.
var Format = &format.Format{
	ID:       "film",
	Title:    "3DO standalone FILM movie",
	Kind:     media.KindMovie,
	Evidence: format.Documented,
	Options:  []format.Option{soundOption},
	Probe:    probe,
	Describe: func(src *format.Source) (format.Facts, error) {
		all, err := open(src)
		return video.Facts(all), err
	},
	Parts: func(src *format.Source) ([]format.Part, error) {
		all, err := open(src)
		return video.Parts(all), err
	},
	KindOf: video.KindOf,
}

const (
	shortDescription = 20
	entrySize        = 16
	soundTime        = math.MaxUint32 // the time that marks a sample as sound
	notKey           = 1 << 31        // a flag in a frame's time
)

func probe(src *format.Source) format.Match {
	if !src.Has(0, "FILM") || !src.Has(16, "FDSC") {
		return format.Match{}
	}
	if !src.Has(8, "\x00\x00\x00\x00") && src.Has(20, "\x00\x00\x00\x20") {
		return format.NearMiss("it is the Sega Saturn's FILM")
	}
	return format.Match{Score: format.Certain}
}

type table struct {
	packets []video.Packet
	times   []time.Duration
	last    time.Duration // how long the last frame shows
	sound   []audio.Span
	end     int64 // of the last sample
}

func open(src *format.Source) ([]video.Programme, error) {
	r := src.BigEndian()
	r.Magic("magic", "FILM")
	base := int64(r.U32("data offset"))
	r.U32("version")
	r.U32("unused")
	r.Magic("description tag", "FDSC")
	size := int64(r.U32("description size"))
	r.Check(size >= shortDescription, "it is %d", size)
	description := r.Section("FDSC", size-8)
	codec := description.Tag("codec")
	height := int(description.S32("height"))
	width := int(description.S32("width"))
	r.Magic("table tag", "STAB")
	r.U32("table size")
	if r.Err() != nil {
		return nil, r.Err()
	}
	t, lost := readTable(r, base)
	if lost == nil {
		src.EndsAt(max(t.end, r.Offset()))
	}
	var pictures []*video.Picture
	if len(t.packets) > 0 {
		movie, err := video.Open(src, codec, width, height, t.packets)
		lost = fault.Join(lost, err)
		if movie != nil {
			video.SetTimes(src, movie, t.times, t.last)
			pictures = append(pictures, &video.Picture{Movie: movie})
		}
	}
	var sounds []*video.Sound
	if len(t.sound) > 0 {
		sounds = append(sounds, &video.Sound{Sound: soundCodec(src, t.sound).Sound(src, soundRate, 1, t.sound...)})
	}
	if lost == nil && len(pictures)+len(sounds) == 0 {
		lost = fault.Damaged("its table lists no samples")
	}
	return video.Programmes(src, pictures, sounds), lost
}

func readTable(r *binio.Reader, base int64) (t table, err error) {
	rate := time.Duration(r.U32("ticks a second"))
	r.Check(rate > 0, "it is 0")
	var losses fault.Losses
	room := r.Size() // samples do not overlap, so together they fit in the file
	for n := range r.Fits(int64(r.U32("samples")), entrySize) {
		s := r.Section("sample", entrySize)
		offset := base + int64(s.U32("offset"))
		size := int64(s.U32("size"))
		stamp := s.U32("time")
		duration := s.U32("duration")
		t.end = max(t.end, offset+size)
		missing := offset+size > r.Size() || size > min(room, math.MaxInt32)
		if missing {
			losses.Add(fault.DamagedAt("sample", s.Offset()-entrySize,
				"number %d takes %d bytes at %d, and the file has no room for them", n, size, offset))
		}
		switch {
		case stamp == soundTime && !missing:
			r.At("sound", offset, size)
			t.sound, room = append(t.sound, audio.Span{Offset: offset, Size: size}), room-size
		case stamp == soundTime && size <= min(room, 2*soundRate): // silence keeps the rest in step
			t.sound, room = append(t.sound, audio.Span{Offset: audio.Lost, Size: size}), room-size
		case stamp != soundTime && !missing:
			key := cinepak.IsKey(r.At("frame", offset, size).Peek(min(size, cinepak.KeyPeek)))
			t.packets, room = append(t.packets, video.Packet{Offset: offset, Size: int32(size), Key: key}), room-size
			t.times = append(t.times, time.Duration(stamp&^notKey)*time.Second/rate)
			t.last = min(max(time.Duration(duration)*time.Second/rate, time.Second/60), time.Second)
		}
	}
	for len(t.sound) > 0 && t.sound[len(t.sound)-1].Offset == audio.Lost {
		t.sound = t.sound[:len(t.sound)-1]
	}
	return t, fault.Join(r.Err(), losses.Err())
}

package sounds

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"math"
	"path"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
)

// load returns a member's bytes, if the catalogue could be read again with them in it.
func load(w *format.Writing, member format.Member) ([]byte, error) {
	name := path.Join(member.Path...)
	if member.Folder {
		return nil, fault.DoesNotFit("%s is a folder, and a catalogue holds only sounds", name)
	}
	data, err := w.Bytes(member)
	if err != nil {
		return nil, err
	}
	switch size := soundAt(0, data).size; {
	case size == 0:
		return nil, fault.DoesNotFit("%s is no AIFF or AIFC sound; encode --to aiff makes one", name)
	case size > member.Size || len(bytes.TrimRight(data[size:], "\x00")) > 0:
		return nil, fault.DoesNotFit("%s has %d bytes, and its header says %d", name, member.Size, size)
	}
	return data, nil
}

// rebuild leaves every sound at its sector for as long as the new ones fit.
func rebuild(w *format.Writing, list format.List) error {
	sounds, err := scan(w.Original, 0, math.MaxInt)
	if err := cmp.Or(err, list.CheckNumbering(0)); err != nil {
		return err
	}
	changed := list.Replaced()
	var done int64
	for _, i := range slices.Sorted(maps.Keys(changed)) {
		data, err := load(w, changed[i])
		if err != nil {
			return err
		}
		s, next := sounds[i], w.Original.Size()
		if i+1 < len(sounds) {
			next = sounds[i+1].start
		}
		end, err := endOfRoom(w.Original, min(s.start+binio.RoundUp(s.size, sector), next), next)
		if err != nil {
			return err
		}
		room, size := end-s.start, int64(len(data))
		if size > room && end < w.Original.Size() {
			w.Warn("sound %d outgrows its %d bytes, so those after it move; "+
				"a game that keeps their places elsewhere would miss them", i, room)
		}
		if room%sector != 0 { // the file's last sound, which had no padding
			room = size
		} else if size > room {
			room = binio.RoundUp(size, sector)
		}
		if err := cmp.Or(w.Keep(done, s.start-done), w.Put(data), w.Put(make([]byte, room-size))); err != nil {
			return err
		}
		done = end
	}
	if err := w.Keep(done, w.Original.Size()-done); err != nil || !list.Has(format.Added) {
		return err
	}
	end, err := w.Seek(0, io.SeekCurrent)
	return cmp.Or(err, fillSector(w, end), putSounds(w, list.Added()))
}

// fillSector pads what has been written, of this size, to whole sectors.
func fillSector(w *format.Writing, size int64) error {
	return w.Put(make([]byte, binio.RoundUp(size, sector)-size))
}

// endOfRoom passes over the empty sectors from an offset on, as far as limit.
func endOfRoom(src *format.Source, at, limit int64) (int64, error) {
	var data [sector]byte
	for ; at+sector <= limit; at += sector {
		if err := binio.ReadFull(src, data[:], at); err != nil || data != [sector]byte{} {
			return at, err
		}
	}
	return at, nil
}

func pack(w *format.Writing, members []format.Member) error {
	if len(members) < 2 {
		return fault.DoesNotFit("a catalogue holds at least two sounds, or it would pass for a plain AIFF file")
	}
	members, err := game.InEntryOrder(w, members)
	if err != nil {
		return err
	}
	return putSounds(w, members)
}

// putSounds fills the last sector of each.
func putSounds(w *format.Writing, members []format.Member) error {
	for _, member := range members {
		data, err := load(w, member)
		if err != nil {
			return err
		}
		if err := cmp.Or(w.Put(data), fillSector(w, int64(len(data)))); err != nil {
			return err
		}
	}
	return nil
}

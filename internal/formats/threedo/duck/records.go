package duck

import (
	"encoding/binary"
	"fmt"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/truemotion"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

const (
	soundMagic      = "\xF7\x7F"
	soundHeaderSize = 10
	usualSamples    = 1508
)

// A record is one frame and its sound. Either may be damaged without the other.
type record struct {
	soundAt, videoAt   int64
	samples, videoSize int
	steps              [2]int
	soundErr, videoErr error
}

func (rec record) end() int64 { return rec.videoAt + int64(rec.videoSize) }

func readRecord(r *binio.Reader, at int64) (rec record) {
	r.Goto("record", at)
	r.Group("record", func() {
		soundSize, videoSize := int64(r.U32("audio size")), int64(r.U32("video size"))
		sound := r.Section("audio", soundSize)
		if rec.soundErr = r.Recover(); rec.soundErr != nil {
			rec.videoErr = rec.soundErr
			return
		}
		rec.readSound(sound)
		rec.videoAt = r.Offset()
		video := r.Section("video", videoSize)
		video.Skip("layout", 4)
		// This header alone is little-endian.
		if bits := video.Bytes("code bits", 4); bits != nil {
			count, room := int64(binary.LittleEndian.Uint32(bits)), videoSize-truemotion.HeaderSize
			video.Check(count == 8*room, "%d bits do not fill %d bytes", count, room)
		}
		video.Skip("rest of the picture", video.Remaining())
		if rec.videoErr = r.Recover(); rec.videoErr == nil {
			rec.videoSize = int(videoSize)
		}
	})
	return rec
}

func (rec *record) readSound(r *binio.Reader) {
	r.Magic("magic", soundMagic)
	samples := int(r.U16("samples"))
	r.Check(samples > 0 && int64(samples) == r.Size()-soundHeaderSize, "%d stereo samples do not fill %d bytes", samples, r.Size())
	r.U16("tag")
	for channel := range rec.steps {
		rec.steps[channel] = int(r.U16("step index"))
		r.Check(rec.steps[channel] <= truemotion.MaxStepIndex, "it is %d, and the last is %d", rec.steps[channel], truemotion.MaxStepIndex)
	}
	if rec.soundErr = r.Recover(); rec.soundErr == nil {
		rec.soundAt, rec.samples = r.Offset(), samples
	}
	r.Skip("codes", r.Remaining())
}

// indexedRecords reads the records that the .frm file points to.
func indexedRecords(data, index *format.Source) (records []record, err error) {
	if err := data.Limits().CheckMembers(int(index.Size() / 4)); err != nil {
		return nil, err
	}
	offsets, r := index.BigEndian(), data.BigEndian()
	var free int64 // records that overlap would let a small file play for ever
	for offsets.Remaining() > 0 {
		at := int64(offsets.U32("record offset"))
		if offsets.Err() != nil {
			break
		}
		var rec record
		if at >= free {
			rec = readRecord(r, at)
		} else {
			rec.soundErr = fault.Damaged("%s puts its record at offset %d, within the one before", index.Name(), at)
			rec.videoErr = rec.soundErr
		}
		if rec.videoErr == nil || rec.soundErr == nil {
			free = rec.end()
		}
		records = append(records, rec)
	}
	if err := offsets.Err(); err != nil {
		return records, fmt.Errorf("%s: %w", index.Name(), err)
	}
	if len(records) > 0 && len(searchRecords(data, binio.RoundUp(free, 4), 1)) > 0 {
		err = fault.Damaged("%s lists %d frames, and %s holds more", index.Name(), len(records), data.Name())
	}
	return records, err
}

// searchRecords finds up to limit records by their shape, past the filler between them.
func searchRecords(data *format.Source, at int64, limit int) (records []record) {
	for r := data.BigEndian(); at < data.Size() && len(records) < limit; at += 4 {
		r.Goto("record", at)
		if start := r.Peek(8 + soundHeaderSize); start == nil {
			break
		} else if string(start[8:10]) != soundMagic {
			continue
		}
		if rec := readRecord(r, at); rec.soundErr == nil && rec.videoErr == nil {
			records = append(records, rec)
			at = binio.RoundUp(rec.end(), 4) - 4 // which the loop steps on from
		}
	}
	return records
}

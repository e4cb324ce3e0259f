// Package sweep reads a track once from start to end, and tells what is wrong with its sectors.
package sweep

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/format"
)

const check = "sectors"

// A Track is what a sweep reads.
type Track struct {
	*cdsector.Track
	// Name is as in "track 2", or "the image".
	Name string
	// FilesIn names the files that have bytes in a range of the data.
	FilesIn func(start, end int64) []string
	// Use, if not nil, gets all of the data in pieces of 1 MiB, several at once. Zeros stand for what cannot be read.
	Use func(at int64, data []byte)
}

// Data reads a data track, and checks its sectors.
func Data(v *format.Verifying, t Track) {
	data, audit := t.Audited()
	unread := t.read(v, data, cdsector.DataSize)
	if !t.Summed() {
		v.Find(format.Unchecked, check, "the sectors of %s have no checksums", t.Name)
		return
	}
	sums := "checksum, address and parity"
	switch {
	case audit.RightParity == 0 && audit.WrongParity == nil:
		sums = "checksum"
	case int64(len(audit.WrongParity)) > audit.RightParity:
		sums, audit.WrongParity = "checksum and address", nil
		v.Find(format.Unchecked, check, "the sectors of %s were made without parity", t.Name)
	}
	before := len(v.Findings)
	t.findRuns(v, t.Bad(0, t.Size()), cdsector.DataSize, "the checksum fails in %s")
	t.findRuns(v, audit.Jumps, cdsector.DataSize, "the address jumps in %s, so sectors are missing or repeated")
	t.findRuns(v, audit.WrongParity, cdsector.DataSize, "the parity is wrong in %s, though the data is right")
	if len(v.Findings) == before && !unread {
		v.Find(format.Good, check, "each of the %d sectors of %s has the right %s", t.Size()/cdsector.DataSize, t.Name, sums)
	}
}

// Audio reads an audio track, whose sectors have no checks.
func Audio(v *format.Verifying, t Track) { t.read(v, t.SectionReader, cdsector.RawSize) }

// read goes on past what cannot be read, and reports whether there was any.
func (t Track) read(v *format.Verifying, data *io.SectionReader, sectorSize int64) (someUnread bool) {
	const sectorsAtOnce = 512
	buffers := make(chan []byte, min(runtime.GOMAXPROCS(0), 8)+1)
	for range cap(buffers) {
		buffers <- nil
	}
	var users sync.WaitGroup
	defer users.Wait()
	var unread []int64
	var cause error
	for at := int64(0); at < data.Size() && v.Context.Err() == nil; at += sectorsAtOnce * sectorSize {
		size := min(sectorsAtOnce*sectorSize, data.Size()-at)
		buffer := <-buffers // which waits while all are in use
		if buffer == nil {
			buffer = make([]byte, size)
		}
		buffer = buffer[:size]
		failed, err := readSectors(data, buffer, at, sectorSize)
		unread, cause = append(unread, failed...), cmp.Or(cause, err)
		if t.Use == nil {
			buffers <- buffer
			continue
		}
		users.Go(func() {
			t.Use(at, buffer)
			buffers <- buffer
		})
	}
	v.Fail(check, cause)
	t.findRuns(v, unread, sectorSize, "%s cannot be read")
	return unread != nil
}

// readSectors fills a buffer, with zeros for the sectors that cannot be read. It returns their numbers, and the first error.
func readSectors(data io.ReaderAt, buffer []byte, at, sectorSize int64) (failed []int64, cause error) {
	if binio.ReadFull(data, buffer, at) == nil {
		return nil, nil
	}
	for sector := range slices.Chunk(buffer, int(sectorSize)) {
		if err := binio.ReadFull(data, sector, at); err != nil {
			failed, cause = append(failed, at/sectorSize), cmp.Or(cause, err)
			clear(sector)
		}
		at += sectorSize
	}
	return failed, cause
}

// mostRuns keeps the report on a ruined disc short.
const mostRuns = 20

// findRuns makes a finding of each run of sectors.
func (t Track) findRuns(v *format.Verifying, sectors []int64, sectorSize int64, message string) {
	for runs := 1; len(sectors) > 0; runs++ {
		n := 1
		for n < len(sectors) && (sectors[n] == sectors[n-1]+1 || runs == mostRuns) {
			n++
		}
		first, last := sectors[0], sectors[n-1]
		which := fmt.Sprintf("sector %d of %s", first, t.Name)
		if n > 1 {
			which = fmt.Sprintf("%d sectors of %s, from %d to %d", n, t.Name, first, last)
		}
		v.FindIn(t.FilesIn(first*sectorSize, (last+1)*sectorSize), format.Wrong, check, message, which)
		sectors = sectors[n:]
	}
}

package chd

import (
	"bytes"
	"crypto/sha1"
	"hash"
	"io"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
)

func verify(v *format.Verifying, src *format.Source) {
	h, frames, err := openFrames(src)
	if err != nil {
		return // listing it reports the same
	}
	if h.cut {
		v.Find(format.Wrong, "length", lacksHunks)
	}
	hashed := &hashing{frames: frames, sum: sha1.New()}
	if tracks, err := tracksIn(src, h, hashed); err == nil {
		cd.Verify(v, src, tracks)
	}
	if len(bytes.Trim(h.framesSum, "\x00")) == 0 {
		v.Find(format.Unchecked, "hashes", "the CHD states no SHA-1, as is usual when it is not compressed")
		return
	}
	for hashed.done < h.size && hashed.err == nil && v.Context.Err() == nil {
		hashed.catchUp(min(hashed.done+largestGap, h.size))
	}
	whole, err := h.sumWithMetadata(src.BigEndian())
	switch {
	case hashed.err != nil:
		v.Fail("hashes", hashed.err)
	case err != nil:
		v.Fail("hashes", err)
	case !bytes.Equal(hashed.sum.Sum(nil), h.framesSum):
		v.Find(format.Wrong, "hashes", "the SHA-1 of the CHD's data is %x, and its header states %x", hashed.sum.Sum(nil), h.framesSum)
	case !bytes.Equal(whole, h.wholeSum):
		v.Find(format.Wrong, "hashes", "the CHD's list of tracks does not match the SHA-1 in its header")
	default:
		v.Find(format.Good, "hashes", "the CHD's hunks match their CRCs, and its data and list of tracks its SHA-1s")
	}
}

// sumWithMetadata hashes the stated sum of the frames, and those entries that are marked for it.
func (h header) sumWithMetadata(file *binio.Reader) ([]byte, error) {
	var items [][]byte
	h.eachMetadata(file, func(entry metadata) bool {
		if entry.hashed {
			sum := sha1.Sum(entry.body)
			items = append(items, append([]byte(entry.tag), sum[:]...))
		}
		return true
	})
	slices.SortFunc(items, bytes.Compare)
	sum := sha1.Sum(slices.Concat(h.framesSum, slices.Concat(items...)))
	return sum[:], file.Err()
}

// hashing sums the frames while others read them in order, so that each hunk is unpacked once.
type hashing struct {
	frames io.ReaderAt

	mu   sync.Mutex
	sum  hash.Hash
	done int64
	err  error
}

// largestGap is what lies between two tracks: padding, and a pregap.
const largestGap = 1 << 20

func (h *hashing) ReadAt(p []byte, at int64) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if at > h.done && at-h.done <= largestGap {
		h.catchUp(at)
	}
	n, err := h.frames.ReadAt(p, at)
	if end := at + int64(n); at <= h.done && h.done < end {
		h.sum.Write(p[h.done-at : n])
		h.done = end
	}
	return n, err
}

func (h *hashing) catchUp(to int64) {
	if h.err != nil {
		return
	}
	gap := make([]byte, to-h.done)
	if h.err = binio.ReadFull(h.frames, gap, h.done); h.err == nil {
		h.sum.Write(gap)
		h.done = to
	}
}

// dumps gives the CHD by its own hash, as MAME lists it, beside its tracks as Redump does, and those as one file.
func dumps(src *format.Source) []format.Dump {
	h, tracks, err := open(src)
	if err != nil {
		return nil
	}
	bare := cd.DataDump(tracks)
	var split format.Dump
	joined := io.NewSectionReader(src, 0, 0)
	for i := range tracks {
		whole := unframe(&tracks[i]).whole
		split = append(split, format.DumpFile{Name: tracks[i].Name(), Data: whole})
		joined = cd.Join(joined, whole)
	}
	all := []format.Dump{split, {{Name: "the CHD", SHA1: h.wholeSum}}}
	if len(tracks) > 1 {
		all = append(all, format.Dump{{Name: "the tracks as one file", Data: joined}})
	}
	return append(all, bare...)
}

package hpi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
)

// rebuild keeps the directory, but for the offsets and sizes in it, and copies untouched files still packed.
func rebuild(w *format.Writing, changed map[int]format.Member) error {
	if len(changed) == 0 {
		return w.Keep(0, w.Original.Size())
	}
	a, err := open(w.Original)
	if err != nil {
		return err
	}
	out := &sink{Writing: w, key: a.key}
	if a.version == kingdoms {
		return a.rebuildKingdoms(out, changed)
	}
	directory := make([]byte, a.directoryEnd)
	if err := cmp.Or(binio.ReadFull(a.plain, directory, 0), out.put(directory)); err != nil {
		return err
	}
	end, err := a.rewriteFiles(out, changed, directory, func(e entry, m format.Member) error {
		return out.file(m, e.method, directory[e.record:])
	})
	if err != nil {
		return err
	}
	// The trailer is in clear. Where damage hides the end of the data, the last bytes serve.
	tail := min(max(end, a.directoryEnd), w.Original.Size())
	if w.Original.Size()-tail > chunkSize {
		tail = w.Original.Size() - int64(len(trailer))
	}
	return cmp.Or(out.patch(0, directory), w.Keep(tail, w.Original.Size()-tail))
}

// rewriteFiles writes the data of every file, and returns where the original's data ended.
func (a *archive) rewriteFiles(out *sink, changed map[int]format.Member, directory []byte, replace func(entry, format.Member) error) (end int64, err error) {
	type extent struct{ offset, size int64 }
	moved := map[extent]int64{} // files may share their data
	for i, e := range a.entries {
		if e.folder {
			continue
		}
		size, err := a.storedSize(e)
		old := extent{e.offset, size}
		if err == nil && size > 0 && e.offset+size <= a.plain.Size() {
			end = max(end, e.offset+size)
		}
		if m, edited := changed[i]; edited && e.err == nil {
			err = replace(e, m)
		} else if err == nil {
			if moved[old] == 0 {
				moved[old] = out.at
				err = out.Copy(out, a.plain, e.offset, size)
			}
			setWords(directory[e.record:], moved[old])
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w", strings.Join(e.path, "/"), err)
		}
	}
	return end, nil
}

func (a *archive) storedSize(e entry) (int64, error) {
	switch {
	case e.err != nil || e.method == methodStored:
		return e.size, e.err
	case a.version == kingdoms || e.size == 0:
		return e.packedSize, nil
	}
	bounds, err := a.chunkBounds(e)
	return bounds[len(bounds)-1] - e.offset, err
}

func (a *archive) rebuildKingdoms(out *sink, changed map[int]format.Member) error {
	header, directory := slices.Clone(a.plain.Head()[:kingdomsHeaderSize]), slices.Clone(a.blocks[0].data)
	if err := out.put(header); err != nil {
		return err
	}
	_, err := a.rewriteFiles(out, changed, directory, func(e entry, m format.Member) error {
		out.Warn("a Kingdoms archive has a checksum of unknown make for each file, and changed files keep their old one")
		if e.method == methodStored {
			return out.file(m, methodStored, directory[e.record:])
		}
		data, err := out.Bytes(m)
		chunk := packChunk(data, methodZlib)
		setWords(directory[e.record:], out.at, m.Size, int64(len(chunk)))
		return cmp.Or(err, out.put(chunk))
	})
	a.blocks[0].data = directory
	for i, b := range a.blocks {
		if b.packed {
			b.data = packChunk(b.data, methodZlib)
		}
		setWords(header[8+8*i:], out.at, int64(len(b.data)))
		err = cmp.Or(err, out.put(b.data))
	}
	setWords(header[24:], kingdomsHeaderSize)
	return cmp.Or(err, out.patch(0, header))
}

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
func rebuild(w *format.Writing, list format.List) error {
	if !list.Has(format.Replaced, format.Added, format.Removed) {
		return w.Keep(0, w.Original.Size())
	}
	a, err := open(w.Original)
	if err != nil {
		return err
	}
	out := &sink{Writing: w, key: a.key}
	changed := list.Replaced()
	if a.version == kingdoms {
		if err := list.CheckSameMembers(); err != nil {
			return err
		}
		return a.rebuildKingdoms(out, changed)
	}
	if list.Has(format.Added, format.Removed) {
		return a.rearrange(out, list)
	}
	directory := make([]byte, a.directoryEnd)
	if err := cmp.Or(binio.ReadFull(a.plain, directory, 0), out.put(directory)); err != nil {
		return err
	}
	err = a.rewriteFiles(out, changed, directory, func(e entry, m format.Member) error {
		return out.file(m, e.method, directory[e.record:])
	})
	if err != nil {
		return err
	}
	return cmp.Or(out.patch(0, directory), a.keepTrailer(w))
}

// rearrange writes a new directory, for a list that adds or removes files.
func (a *archive) rearrange(out *sink, list format.List) error {
	root, usual := newFolder(""), out.method()
	for i, listed := range list {
		var err error
		switch listed.Fate {
		case format.Kept, format.Replaced:
			err = root.insert(&newFile{listed, a.entries[i].method, &a.entries[i]})
		case format.Added:
			err = root.insert(&newFile{Entry: listed, method: usual})
		}
		if err != nil {
			return err
		}
	}
	moved := make(map[extent]int64)
	err := out.archive(root, func(f *newFile, record []byte) error {
		if f.Fate != format.Kept {
			return out.file(f.Member, f.method, record)
		}
		offset, err := a.copyPacked(out, *f.old, moved)
		setWords(record, offset, f.old.size)
		return err
	})
	if err != nil {
		return err
	}
	return a.keepTrailer(out.Writing)
}

// keepTrailer copies what follows the data, which is in clear. Where damage hides the end of the data, the last bytes serve.
func (a *archive) keepTrailer(w *format.Writing) error {
	end := a.directoryEnd
	for _, e := range a.entries {
		if size, err := a.storedSize(e); !e.folder && err == nil && size > 0 && e.offset+size <= a.plain.Size() {
			end = max(end, e.offset+size)
		}
	}
	tail := min(end, w.Original.Size())
	if w.Original.Size()-tail > chunkSize {
		tail = w.Original.Size() - int64(len(trailer))
	}
	return w.Keep(tail, w.Original.Size()-tail)
}

// rewriteFiles writes the data of every file, and its new offset into the directory.
func (a *archive) rewriteFiles(
	out *sink, changed map[int]format.Member, directory []byte, replace func(entry, format.Member) error,
) (err error) {
	moved := make(map[extent]int64)
	for i, e := range a.entries {
		if e.folder {
			continue
		}
		if m, edited := changed[i]; edited && e.err == nil {
			err = replace(e, m)
		} else {
			var offset int64
			if offset, err = a.copyPacked(out, e, moved); err == nil {
				setWords(directory[e.record:], offset)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", strings.Join(e.path, "/"), err)
		}
	}
	return nil
}

type extent struct{ offset, size int64 }

// copyPacked copies a file's data as it is stored, and returns its new offset. Files that share their data go on doing so.
func (a *archive) copyPacked(out *sink, e entry, moved map[extent]int64) (int64, error) {
	size, err := a.storedSize(e)
	old := extent{e.offset, size}
	if err == nil && moved[old] == 0 {
		moved[old] = out.at
		err = out.Copy(out, a.plain, e.offset, size)
	}
	return moved[old], err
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
	err := a.rewriteFiles(out, changed, directory, func(e entry, m format.Member) error {
		out.Warn("a Kingdoms archive has a checksum of unknown make for each file, and changed files keep their old one")
		if e.method == methodStored {
			return out.file(m, methodStored, directory[e.record:])
		}
		data, err := out.Bytes(m)
		chunk := packChunk(data, methodZlib)
		setWords(directory[e.record:], out.at, m.Size, int64(len(chunk)))
		return cmp.Or(err, out.put(chunk))
	})
	const blockFields, dataOffsetField = 8, 24 // each block has an offset and a size
	a.blocks[0].data = directory
	for i, b := range a.blocks {
		if b.packed {
			b.data = packChunk(b.data, methodZlib)
		}
		setWords(header[blockFields+8*i:], out.at, int64(len(b.data)))
		err = cmp.Or(err, out.put(b.data))
	}
	setWords(header[dataOffsetField:], kingdomsHeaderSize)
	return cmp.Or(err, out.patch(0, header))
}

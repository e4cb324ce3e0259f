package hpi

import (
	"bytes"
	"io"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/ta/stored"
)

const (
	kingdomsHeaderSize = 32
	kingdomsFolderSize = 20
	kingdomsFileSize   = 24
)

// A block is Kingdoms' directory, or its names.
type block struct {
	offset, size int64
	packed       bool
	data         []byte
}

func (a *archive) readKingdoms(r *binio.Reader) error {
	for i, name := range []string{"directory", "names"} {
		b := &a.blocks[i]
		b.offset, b.size = int64(r.U32(name+" offset")), int64(r.U32(name+" size"))
		section := r.At(name, b.offset, b.size)
		b.packed = string(section.Peek(4)) == chunkMagic
		if b.packed {
			b.data = unpackChunk(section, min(a.plain.Limits().MemberBytes, b.size*tightest), nil)
		} else {
			b.data = section.Bytes("content", b.size)
		}
	}
	r.U32("data offset")
	r.U32("reserved")
	if r.Err() != nil {
		return r.Err()
	}
	directory, names := binio.FromBytes(a.blocks[0].data, binio.LittleEndian), binio.FromBytes(a.blocks[1].data, binio.LittleEndian)
	a.room = directory.Size() / kingdomsFolderSize
	err := a.readKingdomsFolder(directory, names, nil, 0)
	a.setShadowedAside()
	return fault.Join(err, a.losses.Err())
}

func (a *archive) readKingdomsFolder(r, names *binio.Reader, path []string, at int64) error {
	named := func(fields *binio.Reader) entry {
		raw := stored.NameAt(names, "name", int64(fields.U32("name offset")))
		return entry{rawName: raw, path: append(slices.Clip(path), stored.Decode(raw))}
	}
	table := func(fields *binio.Reader, name string, size int64) *binio.Reader {
		first, count := int64(fields.U32(name+" offset")), int64(fields.U32(name))
		return r.At(name, first*min(count, 1), count*size)
	}
	fields := r.At("folder", at, kingdomsFolderSize)
	fields.U32("name offset")
	folders, files := table(fields, "folders", kingdomsFolderSize), table(fields, "files", kingdomsFileSize)
	a.firstVisit(fields, at)
	if a.lose(r, path) {
		return nil
	}
	if err := a.enter(path, int(folders.Size()/kingdomsFolderSize+files.Size()/kingdomsFileSize)); err != nil {
		return err
	}
	for folders.Remaining() > 0 {
		at := folders.Offset()
		e := named(folders.Section("folder", kingdomsFolderSize))
		e.folder = true
		if a.lose(names, path) {
			continue
		}
		a.entries = append(a.entries, e)
		if err := a.readKingdomsFolder(r, names, e.path, at); err != nil {
			return err
		}
	}
	for files.Remaining() > 0 {
		file := files.Section("file", kingdomsFileSize)
		e := named(file)
		e.record = file.Offset()
		e.offset = int64(file.U32("data offset"))
		e.size = int64(file.U32("size"))
		e.packedSize = int64(file.U32("packed size"))
		if seconds := int64(file.U32("time")); seconds != 0 {
			e.modified = time.Unix(seconds, 0).UTC()
		}
		if e.packedSize != 0 {
			e.method = methodZlib // as a rule; the chunk decides
		}
		if !a.lose(names, path) {
			a.entries = append(a.entries, e)
		}
	}
	return nil
}

// openWhole unpacks a file that is one chunk of any size.
func (a *archive) openWhole(e entry) (io.ReaderAt, error) {
	if err := a.plain.Limits().CheckMemory("the member", e.size); err != nil {
		return nil, err
	}
	r := a.plain.LittleEndian().At("chunk", e.offset, e.packedSize)
	data := unpackChunk(r, min(e.size, e.packedSize*tightest), nil)
	if !r.Check(int64(len(data)) == e.size, "it unpacks to %d bytes, not %d", len(data), e.size) {
		return nil, r.Err()
	}
	return bytes.NewReader(data), nil
}

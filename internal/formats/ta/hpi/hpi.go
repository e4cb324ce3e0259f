// Package hpi reads and writes Total Annihilation's archives, and those of its sequel Kingdoms.
package hpi

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/stored"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/media"
)

// Format is an HPI archive, whatever its ending.
var Format = &format.Format{
	ID:       "ta-hpi",
	Title:    "Total Annihilation archive (HPI, UFO, CCX, GP3)",
	Kind:     media.KindArchive,
	Evidence: format.Verified,
	Options:  []format.Option{compressionOption, keyOption},
	Probe:    probe,
	Describe: describe,
	Members:  members,
	Verify:   format.Checks{Sums: "the checksums of their chunks", Whole: verify, Mod: verifyMod, ModEdit: verifyModEdit},
	Write:    format.Writers{Container: format.PackOrRebuild(pack, rebuild), Packs: true},
}

const (
	original = 0x10000
	kingdoms = 0x20000

	headerSize = 20
	nodeSize   = 8
	entrySize  = 9
	recordSize = 9

	folderFlag = 1
)

// The methods, as a file's record and a chunk's header number them.
const (
	methodStored = iota
	methodLZ77
	methodZlib
)

var methodNames = []string{"stored", "lz77", "zlib"}

func probe(src *format.Source) format.Match {
	if src.Has(0, "HAPIBANK") {
		return format.NearMiss("it is a saved game, not an archive")
	}
	return format.MatchIf(src.Has(0, "HAPI\x00\x00\x01\x00") || src.Has(0, "HAPI\x00\x00\x02\x00"), format.Certain)
}

// An entry is a file or a folder.
type entry struct {
	path    []string
	rawName string
	folder  bool
	err     error

	record       int64 // where the numbers below lie in the directory
	offset, size int64
	method       byte
	packedSize   int64 // in Kingdoms
	modified     time.Time
}

type archive struct {
	plain   *format.Source // without the cipher
	version uint32
	key     byte
	entries []entry
	losses  fault.Losses

	directoryEnd int64
	blocks       [2]block // Kingdoms' directory and names
	met          map[int64]bool
	room         int64 // how many more entries the file could hold
	paths        int64 // the bytes of the folders' names, counted for each entry
}

// open returns nil if not even the header can be read.
func open(src *format.Source) (*archive, error) {
	r := src.LittleEndian()
	r.Magic("magic", "HAPI")
	a := &archive{plain: src, version: r.U32("version"), met: map[int64]bool{}, room: src.Size() / entrySize}
	switch {
	case r.Err() != nil:
		return nil, r.Err()
	case a.version == kingdoms:
		return a, a.readKingdoms(r)
	case a.version != original:
		return nil, fault.Unsupported("version %#x of the archive format", a.version)
	}
	a.directoryEnd, a.key = min(int64(r.U32("directory end")), src.Size()), byte(r.U32("key"))
	root := int64(r.U32("root offset"))
	if r.Err() != nil {
		return nil, r.Err()
	}
	if a.key == 0xFF && !a.opensWithKey(root) { // the game takes 255 for no cipher, and some tools do not
		a.key = 0
	}
	if a.key != 0 {
		a.plain = src.View(deciphered{src, a.key}, src.Size())
		r = a.plain.LittleEndian()
	}
	err := a.readFolder(r, nil, root)
	a.setShadowedAside()
	return a, fault.Join(err, a.losses.Err())
}

func (a *archive) opensWithKey(root int64) bool {
	node := a.plain.View(deciphered{a.plain, a.key}, a.plain.Size()).LittleEndian().At("root", root, nodeSize)
	count, first := int64(node.U32("entries")), int64(node.U32("first entry"))
	return node.Err() == nil && first+count*entrySize <= a.directoryEnd
}

// enter checks a folder of count entries before it is read. An error ends the listing.
func (a *archive) enter(path []string, count int) error {
	limits := a.plain.Limits()
	if len(path) >= limits.FolderDepth {
		return fault.OverLimit("folders are nested more than %d deep", limits.FolderDepth)
	}
	a.room -= int64(count)
	if a.room < 0 {
		return fault.Damaged("its folders list more entries than the file can hold")
	}
	a.paths += int64(count) * int64(len(strings.Join(path, "/")))
	return fault.Join(limits.CheckMembers(len(a.entries)+count), limits.CheckPaths(a.paths))
}

// firstVisit fails the reader if a folder at this offset was met before.
func (a *archive) firstVisit(r *binio.Reader, at int64) {
	r.Check(!a.met[at], "the folder at %d was met before, so folders form a cycle", at)
	a.met[at] = true
}

// lose records damage that costs only one folder or one of its entries, and reports whether there was any.
func (a *archive) lose(r *binio.Reader, path []string) bool {
	err := r.Recover()
	if err != nil {
		a.losses.Add(fmt.Errorf("folder /%s: %w", strings.Join(path, "/"), err))
	}
	return err != nil
}

func (a *archive) readFolder(r *binio.Reader, path []string, at int64) error {
	node := r.At("folder", at, nodeSize)
	count, first := int64(node.U32("entries")), int64(node.U32("first entry"))
	a.firstVisit(node, at)
	if count > 0 {
		r.At("entries", first, count*entrySize)
	}
	if a.lose(r, path) {
		return nil
	}
	if err := a.enter(path, int(count)); err != nil {
		return err
	}
	for i := range count {
		fields := r.At("entry", first+i*entrySize, entrySize)
		nameAt, target, flags := int64(fields.U32("name offset")), int64(fields.U32("offset")), fields.U8("flags")
		e := entry{rawName: stored.NameAt(r, "name", nameAt), folder: flags&folderFlag != 0, record: target}
		if a.lose(r, path) {
			continue
		}
		e.path = append(slices.Clip(path), stored.Decode(e.rawName))
		if !e.folder {
			record := r.At("file", target, recordSize)
			e.offset = int64(record.U32("data offset"))
			e.size = int64(record.U32("size"))
			e.method = record.U8("method")
			record.Check(e.method <= methodZlib, "there is no method %d", e.method)
			e.err = r.Recover()
		}
		a.directoryEnd = max(a.directoryEnd, fields.Offset(), nameAt+int64(len(e.rawName))+1, min(target+recordSize, r.Size()))
		a.entries = append(a.entries, e)
		if e.folder {
			if err := a.readFolder(r, e.path, target); err != nil {
				return err
			}
		}
	}
	return nil
}

// setShadowedAside leaves a name to the last file that has it, which is the one that the game takes.
func (a *archive) setShadowedAside() {
	seen := make(map[string]int, len(a.entries))
	for i := len(a.entries) - 1; i >= 0; i-- {
		if e := &a.entries[i]; !e.folder {
			key := names.Fold(strings.Join(e.path, "\x00"))
			seen[key]++
			if seen[key] > 1 {
				name := &e.path[len(e.path)-1]
				a.plain.Warn("several files are called %s; the game takes the last, and the others get a number", strings.Join(e.path, "/"))
				*name = names.Numbered(*name, seen[key])
			}
		}
	}
}

func describe(src *format.Source) (format.Facts, error) {
	a, err := open(src)
	if a == nil {
		return nil, err
	}
	files, methods := 0, []string{}
	for _, e := range a.entries {
		if e.folder {
			continue
		}
		files++
		if e.err == nil && !slices.Contains(methods, methodNames[e.method]) {
			methods = append(methods, methodNames[e.method])
		}
	}
	return format.Facts{"version": a.version >> 16, "key": int(a.key), "members": files, "methods": methods}, err
}

func members(src *format.Source) ([]format.Member, error) {
	a, err := open(src)
	if a == nil {
		return nil, err
	}
	list := make([]format.Member, len(a.entries))
	for i, e := range a.entries {
		list[i] = a.member(e)
		list[i].Path, list[i].ModTime = e.path, e.modified
		if e.rawName != e.path[len(e.path)-1] {
			list[i].RawName = e.rawName
		}
	}
	return list, err
}

// tightest is the most bytes that either method makes of one.
const tightest = 1032

func (a *archive) member(e entry) format.Member {
	switch left := a.plain.Size() - e.offset; {
	case e.folder || e.err != nil:
		return format.Member{Folder: e.folder, Err: e.err}
	case e.method == methodStored || e.size == 0:
		return a.plain.Stored(nil, e.offset, e.size)
	case e.size/tightest >= left:
		err := fault.DamagedAt("content", e.offset, "%d bytes cannot be packed there, as the archive ends at %d", e.size, a.plain.Size())
		return format.Member{Err: err}
	}
	if a.plain.Traced() && a.version == original {
		bounds, _ := a.chunkBounds(e) // reading the member reports any damage
		a.plain.Explain("chunks", bounds[0], bounds[len(bounds)-1]-bounds[0])
	}
	return format.Member{Size: e.size, Slow: a.version == original, Open: func() (io.ReaderAt, error) {
		if a.version == kingdoms {
			return a.openWhole(e)
		}
		return a.openChunks(e)
	}}
}

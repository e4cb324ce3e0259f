package pak

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"github.com/klauspost/compress/flate"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/implode"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
)

// CompressionOption chooses the compression of the entries that are written.
var CompressionOption = format.Option{Key: "compression",
	Help:    "when writing, the compression; auto is that of the old entry, or else implode",
	Default: "auto", Choices: []string{"auto", "implode", "stored", "deflate"}, ForWriting: true}

const (
	// mostLead is the most room that a retail entry needs to be decoded in place, as the game seems to do.
	mostLead = 51
	// sizesLength covers a header's two sizes, its method and its flags.
	sizesLength = 10
	slotSize    = 4
	// implodeMemory is what the encoder takes for each byte.
	implodeMemory = 20
)

// compress returns the start of a member's header, and its payload.
func compress(w *format.Writing, member format.Member, method Method) (sizes, payload []byte, err error) {
	for m := range methods {
		if m.String() != w.Option(CompressionOption) {
			continue
		}
		if m == Deflated && method != Deflated {
			w.Warn("the first game stops at a deflated entry")
		}
		method = m
	}
	data, err := w.Bytes(member)
	if err := cmp.Or(err, w.Context.Err()); err != nil {
		return nil, nil, err
	}
	payload, lead := data, 0
	switch method {
	case Imploded:
		if err := w.Limits.CheckMemory("imploding "+member.Path[0], implodeMemory*member.Size); err != nil {
			return nil, nil, err
		}
		payload, lead = implode.Encode(data)
	case Deflated:
		payload = deflate(data)
	}
	if len(payload) >= len(data) || lead > mostLead { // either would hang the game
		payload, method = data, Stored
	}
	header := binio.NewWriter(binio.LittleEndian)
	header.U32(uint32(len(payload)), uint32(len(data)))
	header.U8(uint8(method), 0)
	return header.Data(), payload, nil
}

func deflate(data []byte) []byte {
	var out bytes.Buffer
	packer, _ := flate.NewWriter(&out, flate.BestCompression) // the level is valid, and a Buffer takes all
	packer.Write(data)
	packer.Close()
	return out.Bytes()
}

func checkSize(size int64) error {
	if size > math.MaxUint32 {
		return fault.DoesNotFit("the archive would take more than 4 GiB, where its offsets end")
	}
	return nil
}

// Rebuild replaces the sizes and payloads of some entries, and appends new ones. All other bytes stay, prefixes, names and filler too.
func Rebuild(w *format.Writing, list format.List) error {
	entries, err := Read(w.Original)
	if err := cmp.Or(err, list.CheckNumbering(0)); err != nil {
		return err
	}
	splicer := format.NewSplicer(w.Original)
	table := make([]byte, slotSize*(1+len(list)))
	splicer.Replace(0, int64(slotSize*(1+len(entries))), format.MemberOf("", table))
	for i, e := range entries {
		if list[i].Fate != format.Replaced {
			continue
		}
		if e.Err != nil {
			return e.Err
		}
		sizes, payload, err := compress(w, list[i].Member, e.Method)
		if err != nil {
			return err
		}
		splicer.Replace(e.sizesAt, sizesLength, format.MemberOf("", sizes))
		splicer.Replace(e.payloadAt, e.end-e.payloadAt, format.MemberOf("", payload))
	}
	var added []*format.Splice
	for _, member := range list.Added() {
		entry, err := newEntry(w, member)
		if err != nil {
			return err
		}
		added = append(added, splicer.Replace(w.Original.Size(), 0, format.MemberOf("", entry)))
	}
	offsets := table[:slotSize]
	for _, e := range entries {
		offsets = binary.LittleEndian.AppendUint32(offsets, uint32(splicer.Moved(e.start)))
	}
	for _, splice := range added {
		offsets = binary.LittleEndian.AppendUint32(offsets, uint32(splice.Offset()))
	}
	if err := checkSize(splicer.Size()); err != nil {
		return err
	}
	return splicer.Write(w)
}

// newEntry returns an entry with no prefix and no name.
func newEntry(w *format.Writing, member format.Member) ([]byte, error) {
	sizes, payload, err := compress(w, member, Imploded)
	entry := binio.NewWriter(binio.LittleEndian)
	entry.U32(0)
	entry.Bytes(sizes)
	entry.U16(0)
	entry.Bytes(payload)
	return entry.Data(), err
}

// Pack writes a new archive, whose entries have no prefix and no name.
func Pack(w *format.Writing, members []format.Member) error {
	if len(members) == 0 {
		return fault.DoesNotFit("an archive holds at least one file")
	}
	members, err := game.InEntryOrder(w, members)
	if err != nil {
		return err
	}
	table, body := binio.NewWriter(binio.LittleEndian), binio.NewWriter(binio.LittleEndian)
	table.U32(0)
	for _, member := range members {
		if member.Folder || len(member.Path) > 1 {
			return fault.DoesNotFit("%s is a folder, and an archive holds only files", member.Path[0])
		}
		entry, err := newEntry(w, member)
		if err != nil {
			return err
		}
		start := slotSize*int64(len(members)+1) + int64(body.Len())
		table.U32(uint32(start))
		body.Bytes(entry)
		if err := cmp.Or(checkSize(start+int64(len(entry))), w.Limits.CheckMemory("the archive", int64(body.Len()))); err != nil {
			return err
		}
	}
	return cmp.Or(w.Put(table.Data()), w.Put(body.Data()))
}

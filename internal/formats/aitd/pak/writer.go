package pak

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/klauspost/compress/flate"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/implode"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
)

// CompressionOption chooses the compression of the entries that are written.
var CompressionOption = format.Option{Key: "compression", Help: "when writing, the compression; auto is that of the old entry, or else implode",
	Default: "auto", Choices: []string{"auto", "implode", "stored", "deflate"}, ForWriting: true}

const (
	// mostLead is the most room that a retail entry needs to be decoded in place, as the game seems to do.
	mostLead = 51
	// sizesLength covers a header's two sizes, its method and its flags.
	sizesLength = 10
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

// Rebuild replaces the sizes and payloads of some entries. All other bytes stay, prefixes, names and filler too.
func Rebuild(w *format.Writing, changed map[int]format.Member) error {
	entries, err := Read(w.Original)
	if err != nil {
		return err
	}
	type splice struct {
		*Entry
		sizes, payload []byte
		growth         int64 // of the file, up to the end of this entry
	}
	var splices []splice
	var growth int64
	for _, i := range slices.SortedFunc(maps.Keys(changed), func(a, b int) int { return cmp.Compare(entries[a].start, entries[b].start) }) {
		s := splice{Entry: &entries[i]}
		if s.Err != nil {
			return s.Err
		}
		if s.sizes, s.payload, err = compress(w, changed[i], s.Method); err != nil {
			return err
		}
		growth += int64(len(s.payload)) - (s.end - s.payloadAt)
		s.growth = growth
		splices = append(splices, s)
	}
	table := binio.NewWriter(binio.LittleEndian)
	table.U32(0)
	for _, e := range entries {
		if before := sort.Search(len(splices), func(i int) bool { return splices[i].start >= e.start }); before > 0 {
			e.start += splices[before-1].growth
		}
		table.U32(uint32(e.start))
	}
	err = cmp.Or(checkSize(w.Original.Size()+growth), w.Put(table.Data()))
	done := int64(table.Len())
	for _, s := range splices {
		name := s.sizesAt + sizesLength
		err = cmp.Or(err, w.Keep(done, s.sizesAt-done), w.Put(s.sizes), w.Keep(name, s.payloadAt-name), w.Put(s.payload))
		done = s.end
	}
	return cmp.Or(err, w.Keep(done, w.Original.Size()-done))
}

// Pack writes a new archive, whose entries have no prefix and no name.
func Pack(w *format.Writing, members []format.Member) error {
	if len(members) == 0 {
		return fault.DoesNotFit("an archive holds at least one file")
	}
	table, body := binio.NewWriter(binio.LittleEndian), binio.NewWriter(binio.LittleEndian)
	table.U32(0)
	for _, member := range game.InEntryOrder(w, members) {
		if member.Folder || len(member.Path) > 1 {
			return fault.DoesNotFit("%s is a folder, and an archive holds only files", member.Path[0])
		}
		sizes, payload, err := compress(w, member, Imploded)
		if err != nil {
			return err
		}
		start := 4*int64(len(members)+1) + int64(body.Len())
		table.U32(uint32(start))
		body.U32(0)
		body.Bytes(sizes)
		body.U16(0)
		body.Bytes(payload)
		if err := cmp.Or(checkSize(start+int64(len(payload))), w.Limits.CheckMemory("the archive", int64(body.Len()))); err != nil {
			return err
		}
	}
	return cmp.Or(w.Put(table.Data()), w.Put(body.Data()))
}

package opera

import "github.com/trowel/trowel/internal/format"

// The kinds of node in linked memory.
const (
	nodeAnchor = 0x855A02B6
	nodeFile   = 0xBE4F32A6
	nodeFree   = 0x7AA565BD
)

// savedGames follows the ring of nodes in linked memory, which has no directories.
func (v *Volume) savedGames() ([]format.Member, error) {
	r := v.src.BigEndian()
	var members []format.Member
	for at, last := v.label.root.copies[0], int64(-1); at > last && r.Err() == nil; {
		last = at
		r.Goto("node", at*v.label.blockSize)
		r.Group("node", func() {
			kind := r.U32("kind")
			r.Check(kind == nodeAnchor || kind == nodeFile || kind == nodeFree, "%#08x is no kind of node", kind)
			at = int64(r.U32("next node"))
			r.U32("previous node")
			r.U32("blocks")
			data := last + int64(r.U32("header blocks"))
			if kind != nodeFile {
				return
			}
			rec := record{size: int64(r.U32("size")), extent: extent{copies: []int64{data}}}
			r.U32("id")
			r.Tag("type")
			if rec.name = r.Padded("name", nameSize); r.Err() == nil {
				members = append(members, v.member(nil, rec))
			}
		})
	}
	return members, r.Err()
}

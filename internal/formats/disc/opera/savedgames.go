package opera

import (
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// The kinds of node in linked memory.
const (
	nodeAnchor = 0x855A02B6
	nodeFile   = 0xBE4F32A6
	nodeFree   = 0x7AA565BD

	nodeHeaderSize = 20
)

// A node is a stretch of linked memory. Its figures are in the volume's blocks.
type node struct {
	kind               uint32
	at, blocks, header int64
	file               format.Member
}

// nodes follows the ring in linked memory, which has no directories.
func (v *Volume) nodes() (all []node, err error) {
	r := v.src.BigEndian()
	for at, last := v.label.root.copies[0], int64(-1); at > last && r.Err() == nil; {
		last = at
		r.Goto("node", at*v.label.blockSize)
		r.Group("node", func() {
			n := node{kind: r.U32("kind"), at: at}
			r.Check(n.kind == nodeAnchor || n.kind == nodeFile || n.kind == nodeFree, "%#08x is no kind of node", n.kind)
			at = int64(r.U32("next node"))
			r.U32("previous node")
			n.blocks, n.header = int64(r.U32("blocks")), int64(r.U32("header blocks"))
			if n.kind == nodeFile {
				rec := record{size: int64(r.U32("size")), extent: extent{copies: []int64{n.at + n.header}}}
				r.U32("id")
				r.Tag("type")
				rec.name = r.Padded("name", nameSize)
				n.file = v.member(nil, rec)
			}
			if r.Err() == nil {
				all = append(all, n)
			}
		})
	}
	return all, r.Err()
}

func (v *Volume) savedGames() (members []format.Member, err error) {
	nodes, err := v.nodes()
	for _, n := range nodes {
		if n.kind == nodeFile {
			members = append(members, n.file)
		}
	}
	return members, err
}

// rebuildSavedGames closes up the nodes, so that all free memory is one node at the end.
func (v *Volume) rebuildSavedGames(w *format.Writing, image *Image, changed map[int]format.Member) error {
	nodes, err := v.nodes()
	if err != nil {
		return err
	}
	last := nodes[len(nodes)-1]
	first, end := nodes[0].at, last.at+last.blocks
	nodes = slices.DeleteFunc(nodes, func(n node) bool { return n.kind == nodeFree })
	if v.label.blockSize != 1 || end > v.src.Size() || slices.ContainsFunc(nodes, func(n node) bool {
		return n.header < nodeHeaderSize || n.header+n.file.Size > n.blocks || n.at+n.blocks > end
	}) {
		return fault.Unsupported("its nodes are not laid out as a console's saved games are")
	}
	at, files := first, 0
	for i, n := range nodes {
		content := v.src.Stored(nil, n.at+nodeHeaderSize, n.blocks-nodeHeaderSize)
		if data, edited := changed[files]; edited && n.kind == nodeFile {
			bytes, err := w.Bytes(data)
			if err != nil {
				return err
			}
			out := binio.NewWriter(binio.BigEndian)
			out.U32(uint32(data.Size))
			out.Bytes(v.peek(n.at+nodeHeaderSize+4, max(n.header-nodeHeaderSize-4, 0)))
			out.Bytes(bytes)
			content = format.MemberOf("", out.Data())
		}
		if n.kind == nodeFile {
			files++
		}
		nodes[i] = node{n.kind, at, nodeHeaderSize + content.Size, n.header, content}
		at += nodes[i].blocks
	}
	switch free := end - at; {
	case free < 0:
		return fault.DoesNotFit("the saved games would take %d bytes, and the memory holds %d", at-first, end-first)
	case free < nodeHeaderSize:
		nodes[len(nodes)-1].blocks += free
	default:
		nodes = append(nodes, node{nodeFree, at, free, nodeHeaderSize, zeros(free - nodeHeaderSize)})
	}
	for i, n := range nodes {
		next, previous := nodes[(i+1)%len(nodes)], nodes[(i+len(nodes)-1)%len(nodes)]
		image.putWords(n.at, n.kind, uint32(next.at), uint32(previous.at), uint32(n.blocks), uint32(n.header))
		image.put(n.at+nodeHeaderSize, n.file)
	}
	return nil
}

package opera

import (
	"cmp"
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
	body               format.Member // when rebuilding, all that follows the links
}

// nodes follows the ring in linked memory, which has no directories.
func (v *Volume) nodes() (all []node, err error) {
	r := v.src.BigEndian()
	for at, last := v.label.root.copies[0], int64(-1); at > last && r.Err() == nil; { // the last node leads back to the first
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
func (v *Volume) rebuildSavedGames(w *format.Writing, image *Image, list format.List) error {
	nodes, err := v.nodes()
	if err := cmp.Or(list.CheckSameMembers(), err); err != nil {
		return err
	}
	last := nodes[len(nodes)-1]
	first, end := nodes[0].at, last.at+last.blocks
	nodes = slices.DeleteFunc(nodes, func(n node) bool { return n.kind == nodeFree })
	isOdd := func(n node) bool {
		return n.header < nodeHeaderSize || n.header+n.file.Size > n.blocks || n.at+n.blocks > end
	}
	if v.label.blockSize != 1 || end > v.src.Size() || slices.ContainsFunc(nodes, isOdd) {
		return fault.Unsupported("its nodes are not laid out as a console's saved games are")
	}
	at := first
	for i, n := range nodes {
		body := v.src.Stored(nil, n.at+nodeHeaderSize, n.blocks-nodeHeaderSize)
		if n.kind == nodeFile {
			if list[0].Fate == format.Replaced {
				body, err = v.fileBody(w, n, list[0].Member)
			}
			list = list[1:]
		}
		if err != nil {
			return err
		}
		nodes[i].at, nodes[i].blocks, nodes[i].body = at, nodeHeaderSize+body.Size, body
		at += nodes[i].blocks
	}
	switch free := end - at; {
	case free < 0:
		return fault.DoesNotFit("the saved games would take %d bytes, and the memory holds %d", at-first, end-first)
	case free < nodeHeaderSize:
		nodes[len(nodes)-1].blocks += free
	default:
		nodes = append(nodes, node{kind: nodeFree, at: at, blocks: free, header: nodeHeaderSize, body: zeros(free - nodeHeaderSize)})
	}
	putRing(image, nodes)
	return nil
}

// fileBody returns the body of a file's node with new content: its size, the rest of its old header, and the content.
func (v *Volume) fileBody(w *format.Writing, n node, content format.Member) (format.Member, error) {
	const restAt = nodeHeaderSize + 4
	data, err := w.Bytes(content)
	out := binio.NewWriter(binio.BigEndian)
	out.U32(uint32(content.Size))
	out.Bytes(v.peek(n.at+restAt, max(n.header-restAt, 0)))
	out.Bytes(data)
	return format.MemberOf("", out.Data()), err
}

// putRing writes the nodes, each linked to its two neighbours.
func putRing(image *Image, nodes []node) {
	for i, n := range nodes {
		next, previous := nodes[(i+1)%len(nodes)], nodes[(i+len(nodes)-1)%len(nodes)]
		image.putWords(n.at, n.kind, uint32(next.at), uint32(previous.at), uint32(n.blocks), uint32(n.header))
		image.put(n.at+nodeHeaderSize, n.body)
	}
}

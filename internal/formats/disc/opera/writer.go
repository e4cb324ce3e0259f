package opera

import (
	"context"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
)

const (
	blockSize       = cdsector.DataSize
	recordsInABlock = (blockSize - blockHeaderSize) / (recordSize + addressSize)
	labelName       = "Disc label"
	labelKind       = "*lbl"
	volumeUnit      = 16 // blocks, of which the SDK insists on a multiple
)

// An entry is a file or directory of the volume being written.
type entry struct {
	name     string // as stored
	member   format.Member
	children []*entry
	byName   map[string]*entry
	id       uint32
	address  int64
}

func (e *entry) blocks() int64 {
	if e.member.Folder {
		return max(binio.RoundUp(int64(len(e.children)), recordsInABlock)/recordsInABlock, 1)
	}
	return binio.RoundUp(e.member.Size, blockSize) / blockSize
}

var sectorSize = format.Option{Key: "sector-size", Help: "bytes a sector of a packed disc; 2352 adds headers, EDC and parity",
	Default: "2048", Choices: []string{"2048", "2352"}, ForWriting: true}

func pack(w *format.Writing, members []format.Member) error {
	layout := cdsector.Plain
	if w.Int(sectorSize) == cdsector.RawSize {
		layout = cdsector.Mode1
	}
	return Pack(w, w, members, layout)
}

// Write is Pack of 2048-byte sectors, unsigned and without a report.
func Write(out io.Writer, members []format.Member) error {
	w := format.NewWriting(context.Background(), Format, nil, nil)
	w.Unsigned = true
	return Pack(w, out, members, cdsector.Plain)
}

// Pack makes a volume with one copy of everything, and with ROM tags for the files that a console starts from.
func Pack(w *format.Writing, out io.Writer, members []format.Member, layout cdsector.Layout) error {
	root, oldTags, err := buildTree(w, members)
	if err != nil {
		return err
	}
	order, used := allot(root)
	total := binio.RoundUp(used, volumeUnit)
	image := &Image{old: io.NewSectionReader(nil, 0, 0), layout: layout}
	if err := image.grow(w, total*blockSize); err != nil {
		return err
	}
	image.putBytes(0, labelBytes(root, order, total))
	image.putBytes(blockSize, newTags(root, oldTags))
	for _, e := range order {
		if e.member.Folder {
			image.putBytes(e.address*blockSize, e.directory())
		} else {
			image.put(e.address*blockSize, e.member)
		}
	}
	if root.find(bootCodePath) != nil {
		err = image.sign(w, "a new disc has no signatures")
	} else if len(tagsFor(root)) > 0 {
		w.Warn("it has no %s, so it cannot be signed, and a console will not start it", bootCodePath)
	}
	if err != nil {
		return err
	}
	return image.Write(w.Context, out)
}

// buildTree makes the directories. The volume's own label and ROM tags replace any among the members.
func buildTree(w *format.Writing, members []format.Member) (root *entry, oldTags []byte, err error) {
	root = &entry{member: format.Member{Folder: true}}
	root.adopt(labelName, format.Member{Size: labelSize})
	for _, member := range members {
		switch path := member.SlashPath(); {
		case strings.EqualFold(path, labelName) && !member.Folder:
			if old, _ := w.Bytes(member); len(old) > labelSize && old[labelFlagsAt]&flagM2 != 0 {
				return nil, nil, fault.DoesNotFit("the files are from an M2 disc, and pack makes 3DO volumes; "+
					"rebuild keeps a disc's label and ROM tags, or leave out %q to pack them all the same", labelName)
			}
		case strings.EqualFold(path, tagsName) && !member.Folder:
			oldTags, err = w.Bytes(member)
		default:
			err = root.insert(member)
		}
		if err != nil {
			return nil, nil, inMember(member, err)
		}
	}
	if root.find(bootCodePath) != nil && root.find(signaturesName) == nil { // 3dt wants one, and empties it
		err = root.insert(format.Member{Path: []string{signaturesName}})
	}
	if count := len(tagsFor(root)); count > 0 && err == nil {
		err = root.insert(format.Member{Path: []string{tagsName}, Size: int64(count+1) * tagSize})
	}
	return root, oldTags, err
}

// find returns the file at a slash-separated path in any letter case, or nil.
func (e *entry) find(path string) *entry {
	for name := range strings.SplitSeq(path, "/") {
		if e = e.byName[names.Fold(name)]; e == nil {
			return nil
		}
	}
	if e.member.Folder {
		return nil
	}
	return e
}

func (e *entry) insert(member format.Member) error {
	if member.Size > math.MaxUint32 {
		return errTooLarge
	}
	for i, name := range member.Path {
		stored, err := encodeName(name)
		if err != nil {
			return err
		}
		next := format.Member{Folder: true}
		if i == len(member.Path)-1 {
			next = member
		}
		child := e.byName[names.Fold(name)]
		if child == nil {
			child = e.adopt(stored, next)
		} else if !child.member.Folder || !next.Folder {
			return errNameTaken
		}
		e = child
	}
	return nil
}

func (e *entry) adopt(stored string, member format.Member) *entry {
	if e.byName == nil {
		e.byName = make(map[string]*entry)
	}
	child := &entry{name: stored, member: member}
	e.byName[names.Fold(decodeName(stored))] = child
	e.children = append(e.children, child)
	return child
}

// allot gives out ids and addresses, directories first, and returns the entries in the order of their blocks.
func allot(root *entry) (order []*entry, blocks int64) {
	order = []*entry{root}
	var files []*entry
	for i := 0; i < len(order); i++ {
		for _, child := range order[i].children {
			if child.member.Folder {
				order = append(order, child)
			} else {
				files = append(files, child)
			}
		}
	}
	label, tags := root.children[0], root.find(tagsName) // they stay in the first two blocks
	order = append(order, slices.DeleteFunc(files, func(e *entry) bool { return e == label || e == tags })...)
	label.id, blocks = 1, 2
	if tags != nil {
		tags.id, tags.address = uint32(len(order)+2), 1
	}
	for i, e := range order {
		e.id, e.address = uint32(i+2), blocks
		blocks += e.blocks()
	}
	return order, blocks
}

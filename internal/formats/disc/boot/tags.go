package boot

import (
	"encoding/binary"
	"slices"

	"github.com/trowel/trowel/internal/format"
)

const (
	labelSize     = 132
	labelFlagsAt  = 7
	labelBlocksAt = 80
	flagM2        = 1

	tagSize      = 32
	tagOffsetAt  = 8
	tagLengthAt  = 12
	tagSubsystem = 0x0F

	tagDigests   = 0x05
	tagOS        = 0x07
	tagBootCode  = 0x0D
	tagEarlyMisc = 0x0F
	tagMisc      = 0x10
	tagBanner    = 0x14
)

// A tag says where the console finds something, in bytes.
type tag struct {
	kind        byte
	start, size int64
}

// readTags reports whether the disc has tags of the kind that can be checked.
func (c *checking) readTags() bool {
	c.label = c.read(0, labelSize)
	block := c.read(blockSize, blockSize)
	switch {
	case c.label != nil && c.label[labelFlagsAt]&flagM2 != 0:
		c.find(format.Unchecked, "the signatures of an M2 disc are not checked")
		return false
	case block == nil || block[0] != tagSubsystem:
		c.find(format.Unchecked, "it has no ROM tags, and so no signatures or digests")
		return false
	}
	for entry := range slices.Chunk(block, tagSize) {
		c.table = block[:len(c.table)+tagSize]
		if entry[0] == 0 {
			break
		}
		if entry[0] == tagSubsystem {
			offset := int64(int32(binary.BigEndian.Uint32(entry[tagOffsetAt:]))) // from the table's own block
			size := int64(binary.BigEndian.Uint32(entry[tagLengthAt:]))
			c.tags = append(c.tags, tag{kind: entry[1], start: (offset + 1) * blockSize, size: size})
		}
	}
	return true
}

func (c *checking) tag(kind byte) (tag, bool) {
	i := slices.IndexFunc(c.tags, func(t tag) bool { return t.kind == kind })
	if i < 0 {
		return tag{}, false
	}
	return c.tags[i], true
}

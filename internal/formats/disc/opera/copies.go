package opera

import (
	"bytes"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
)

// verifyCopies compares the spare copies of directories and files with the first.
func (w *walker) verifyCopies(v *format.Verifying) {
	c := copyCheck{walker: w, report: v, budget: 2 * w.src.Size()}
	before := len(v.Findings)
	c.compare("", record{flags: flagDirectory, extent: w.label.root})
	for i, rec := range w.records {
		c.compare(w.members[i].SlashPath(), rec)
	}
	if c.budget < 0 {
		v.Find(format.Wrong, "copies", "its copies of files overlap, and add up to more than the volume")
	} else if c.same > 0 && len(v.Findings) == before {
		v.Find(format.Good, "copies", "the spare copies of its files and directories, %d in all, equal the first", c.same)
	}
}

type copyCheck struct {
	*walker
	report *format.Verifying
	same   int
	budget int64 // bytes, as records could all name one large range
}

func (c *copyCheck) compare(path string, rec record) {
	files, what, size := []string{path}, "the file", rec.size
	if rec.isDirectory() {
		what, size = "the directory", rec.blocks*c.label.blockSize
	}
	if path == "" {
		files, what = nil, "the root directory"
	}
	if len(rec.copies) < 2 || size == 0 {
		return
	}
	first := rec.copies[0]
	for _, address := range rec.copies[1:] {
		switch {
		case address == first || c.budget < 0 || c.report.Context.Err() != nil:
		case address*c.label.blockSize >= c.src.Size() && c.label.isM2(): // the M2's tools leave out the last spare labels
		case c.isCutOff(first, size) || c.isCutOff(address, size): // the check of the length tells of that
		case c.sameCopies(path, rec, first, address):
			c.same++
		case !rec.isDirectory() && isRewrittenBySigning(path, rec):
			c.report.FindIn(files, format.Warning, "copies",
				"the spare copy in block %d differs from the first, which is usual on a disc that was signed afterwards", address)
		default:
			c.report.FindIn(files, format.Wrong, "copies", "the copies of %s in blocks %d and %d differ", what, first, address)
		}
	}
}

func (c *copyCheck) sameCopies(path string, rec record, first, second int64) bool {
	if rec.isDirectory() {
		return c.sameDirectory(path, rec.extent, first, second)
	}
	return c.sameBytes(first, second, rec.size)
}

// isCutOff reports whether a copy lies in the volume, and the image ends before it does.
func (c *copyCheck) isCutOff(address, size int64) bool {
	end := address*c.label.blockSize + size
	return end > c.src.Size() && end <= int64(c.label.blocks)*c.label.blockSize && !c.label.isM2()
}

// isRewrittenBySigning is true of the files of which 3dt changes the first copy and the first record alone. Signatures cover those.
func isRewrittenBySigning(path string, rec record) bool {
	return rec.kind == labelKind || isSignedFile(path)
}

func (c *copyCheck) sameBytes(first, second, size int64) bool {
	const piece = 256 << 10
	a, b := make([]byte, min(size, piece)), make([]byte, min(size, piece))
	for at := int64(0); at < size; at += piece {
		n := min(size-at, piece)
		c.budget -= n
		errA := binio.ReadFull(c.src, a[:n], first*c.label.blockSize+at)
		errB := binio.ReadFull(c.src, b[:n], second*c.label.blockSize+at)
		if errA != nil || errB != nil || !bytes.Equal(a[:n], b[:n]) {
			return false
		}
	}
	return true
}

// sameDirectory compares records, since the filler after them may differ.
func (c *copyCheck) sameDirectory(path string, at extent, first, second int64) bool {
	read := func(address int64) ([]record, bool) {
		fresh := walker{Volume: c.Volume}
		records, err := fresh.readCopy(at, address, make(map[int64]bool))
		c.budget -= fresh.recorded / 2
		return records, err == nil
	}
	a, wholeA := read(first)
	b, wholeB := read(second)
	return wholeA && wholeB && slices.EqualFunc(a, b, func(a, b record) bool {
		if isRewrittenBySigning(strings.TrimPrefix(path+"/"+a.name, "/"), a) {
			b.size, b.blocks = a.size, a.blocks
		}
		return a.name == b.name && a.flags == b.flags && a.id == b.id && a.kind == b.kind && slices.Equal(a.copies, b.copies) &&
			a.size == b.size && a.blocks == b.blocks && a.blockSize == b.blockSize
	})
}

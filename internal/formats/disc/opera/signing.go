package opera

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/boot"
	"github.com/trowel/trowel/internal/interchange/threedt"
)

// keepSigned has a disc signed anew if it was validly signed, and the edits break a signature or a digest.
func (r *rebuilding) keepSigned() error {
	if r.start > 0 || r.label.blockSize != blockSize || len(r.tags.data) == 0 {
		return nil
	}
	if r.label.isM2() {
		r.w.Warn("Trowel neither checks nor makes the signatures of an M2 disc, so it cannot tell whether a console starts this one")
		return nil
	}
	before, err := boot.CheckRanges(r.w.Context, r.bootDisc(), nil)
	if err != nil || !before.Signed {
		return err
	}
	if wrong := before.With(format.Wrong); len(wrong) > 0 {
		r.w.Warn("it is not signed anew, as the original fails a console's check too: %s", wrong[0])
		return nil
	}
	edited := func(start, end int64) bool { return len(r.image.piecesIn(start, end)) > 0 }
	after, err := boot.CheckRanges(r.w.Context, boot.Disc{Data: r.image.preview()}, edited)
	if err != nil || after.Valid() {
		return err
	}
	reason := "it would not be signed"
	if wrong := after.With(format.Wrong); len(wrong) > 0 {
		reason = "with the edits, " + wrong[0].Text
	}
	return r.image.sign(r.w, reason)
}

// bootDisc returns the volume as package boot checks it. The directories are read only if a file has to be named.
func (v *Volume) bootDisc() boot.Disc {
	walk := sync.OnceValue(func() *walker {
		walked, _ := v.walk() // what is left of a damaged volume still gives names
		return walked
	})
	return boot.Disc{Data: io.NewSectionReader(v.src, 0, v.src.Size()), FilesIn: func(start, end int64) []string {
		return walk().filesIn(start, end)
	}}
}

// sign has 3dt sign the image, unless the user does without. The reason says why it needs that.
func (im *Image) sign(w *format.Writing, reason string) error {
	if w.Unsigned {
		w.Warn("%s, so a console may refuse the disc", reason)
		return nil
	}
	unsigned := im.preview()
	var unreadable error
	err := threedt.Sign(w.Context, unsigned.Size(), func(out io.Writer) error {
		unreadable = w.Copy(out, unsigned, 0, unsigned.Size())
		return unreadable
	}, func(signed *io.SectionReader) error { return im.adopt(w, unsigned, signed) })
	if err == nil {
		w.Note("signed by 3dt, and checked")
		return nil
	}
	return cmp.Or(w.Context.Err(), unreadable,
		fmt.Errorf("%w: %s, and %w; --unsigned writes it all the same, for emulators that do not check", fault.ErrUnsigned, reason, err))
}

// adopt takes over the blocks that 3dt has changed, once they are known to be right.
func (im *Image) adopt(w *format.Writing, unsigned, signed *io.SectionReader) error {
	if signed.Size() != unsigned.Size() {
		return fmt.Errorf("3dt made %d bytes of its %d", signed.Size(), unsigned.Size())
	}
	open := func(data *io.SectionReader) (*Volume, error) {
		return Open(format.NewSource(w.Name, data, data.Size(), nil, format.Env{Limits: w.Limits}))
	}
	changed, err := changedBlocks(w, unsigned, signed)
	if err != nil {
		return err
	}
	if before, err := open(unsigned); err == nil {
		keepBannerWhole(before, changed)
	}
	im.signed = changed
	volume, err := open(im.preview())
	if err != nil {
		return fmt.Errorf("what 3dt made is %w", err)
	}
	disc := volume.bootDisc()
	report, err := boot.Check(w.Context, disc)
	switch wrong := report.With(format.Wrong); {
	case err != nil:
		return err
	case len(wrong) > 0:
		return fmt.Errorf("after 3dt has signed it, %s", wrong[0])
	case !report.Signed:
		return errors.New("3dt left it unsigned")
	}
	for block := range im.signed {
		for _, path := range disc.FilesIn(block*blockSize, (block+1)*blockSize) {
			if !isSignedFile(path) {
				return fmt.Errorf("3dt changed %s, which no signature covers", path)
			}
		}
	}
	return nil
}

// keepBannerWhole undoes 3dt's cutting of a banner's record to what is signed, which takes the last row of one that has 241.
func keepBannerWhole(before *Volume, changed map[int64][]byte) {
	walked, _ := before.walk()
	for i, rec := range walked.records {
		if !strings.EqualFold(walked.members[i].SlashPath(), bannerName) {
			continue
		}
		for _, address := range rec.directory {
			at := address*blockSize + rec.offset + recordSizeAt
			block := changed[at/blockSize]
			sizes := block[min(int(at%blockSize), len(block)):] // in bytes, and then in blocks
			if len(sizes) >= 8 && int64(binary.BigEndian.Uint32(sizes)) < rec.size {
				binary.BigEndian.PutUint32(sizes, uint32(rec.size))
				binary.BigEndian.PutUint32(sizes[4:], uint32(rec.blocks))
			}
		}
	}
}

// isSignedFile is true of the files that signing may change.
func isSignedFile(path string) bool {
	if strings.EqualFold(path, labelName) || strings.EqualFold(path, tagsName) {
		return true
	}
	return isTaggedFile(path) && !strings.EqualFold(path, launchMeName)
}

// changedBlocks returns, by their number, the blocks that differ in two images of one size.
func changedBlocks(w *format.Writing, old, now *io.SectionReader) (map[int64][]byte, error) {
	const most = 4096 // several times what all signed files and their directories take
	changed := make(map[int64][]byte)
	a, b := make([]byte, sectorsAtATime*blockSize), make([]byte, sectorsAtATime*blockSize)
	for at := int64(0); at < old.Size(); at += int64(len(a)) {
		size := min(int64(len(a)), old.Size()-at)
		if err := cmp.Or(w.Context.Err(), binio.ReadFull(old, a[:size], at), binio.ReadFull(now, b[:size], at)); err != nil {
			return nil, err
		}
		for offset := int64(0); offset < size; offset += blockSize {
			if block := b[offset:][:blockSize]; !bytes.Equal(a[offset:][:blockSize], block) {
				changed[(at+offset)/blockSize] = slices.Clone(block)
			}
		}
		if len(changed) > most {
			return nil, fmt.Errorf("3dt changed over %d blocks, far more than signing takes", most)
		}
	}
	return changed, nil
}

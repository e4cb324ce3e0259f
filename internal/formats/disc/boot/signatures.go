package boot

import (
	"crypto/md5"
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
)

// largestSigned is the console's whole memory, into which all that is signed must be read.
const largestSigned = 3 << 20

func (c *checking) checkSignatures() {
	c.checkTable()
	for _, signed := range []struct {
		kind byte
		what string
		keys []Key
	}{
		{tagBootCode, "the boot code", SystemKeys},
		{tagOS, "the operating system", SystemKeys},
		{tagMisc, "the miscellaneous code", SystemKeys},
		{tagEarlyMisc, "the miscellaneous code", SystemKeys},
		{tagBanner, "the banner", ApplicationKeys},
		{tagDigests, "the table of digests", ApplicationKeys},
	} {
		if t, found := c.tag(signed.kind); found && t.size > 0 {
			c.checkTagged(t, signed.what, signed.keys)
		}
	}
	if _, found := c.tag(tagBootCode); found {
		c.find(format.Unchecked, "the boot code's inner signature is not checked, but its outer one covers the same bytes")
	}
}

func (c *checking) checkTable() {
	const what = "the label, the ROM tags and the boot code"
	signature := c.read(blockSize+int64(len(c.table)), SignatureSize)
	code, hasCode := c.tag(tagBootCode)
	c.Signed = hasCode && !isBlank(signature)
	if !c.Signed {
		c.find(format.Unchecked, "it is not signed")
		return
	}
	files := slices.Concat(c.filesIn(0, 2*blockSize), c.filesIn(code.start, code.start+1))
	data := c.signedBytes(code.start, code.size)
	c.judge(what, data != nil && signs(ApplicationKeys, signature, slices.Concat(c.label, c.table, data)), files)
}

func (c *checking) signedBytes(at, size int64) []byte {
	if size <= SignatureSize || size > largestSigned {
		return nil
	}
	return c.read(at, size)
}

// checkTagged checks something that ends in its own signature.
func (c *checking) checkTagged(t tag, what string, keys []Key) {
	holds := slices.ContainsFunc(c.lengthsOf(t), func(size int64) bool {
		data := c.signedBytes(t.start, size)
		return data != nil && signs(keys, data[size-SignatureSize:], data[:size-SignatureSize])
	})
	if holds || c.Signed { // on a disc that nobody signed, a missing signature is no fault
		c.judge(what, holds, c.filesIn(t.start, t.start+1))
	}
}

// lengthsOf allows for the console's way with the table of digests, of which it reads more than the tag says.
func (c *checking) lengthsOf(t tag) []int64 {
	if t.kind != tagDigests {
		return []int64{t.size}
	}
	const step = 8192 // the console reads one step more if the digests fill whole ones
	read := binio.RoundUp(t.size, blockSize)
	if c.pieces()*md5.Size%step == 0 {
		read += step
	}
	return []int64{t.size, read}
}

func (c *checking) judge(what string, holds bool, files []string) {
	if holds {
		c.find(format.Good, fmt.Sprintf("the signature of %s holds", what))
	} else {
		c.find(format.Wrong, fmt.Sprintf("the signature of %s does not match", what), files...)
	}
}

package cinepak

import (
	"image"
	"slices"

	"github.com/trowel/trowel/internal/binio"
)

// A vector is a codebook's entry: four levels of brightness, then u and v.
type vector [6]int16

// Encode returns a key frame in the usual dialect, with sides rounded up to whole blocks. Transparency is ignored.
// It is quick and decent; FFmpeg's encoder is far slower, and makes smaller movies.
func Encode(img *image.NRGBA) []byte {
	const tall = 128 // from here on, a second pair of codebooks pays for itself
	width, height := binio.RoundUp(img.Rect.Dx(), 4), binio.RoundUp(img.Rect.Dy(), 4)
	edges := []int{0, height}
	if height >= tall {
		edges = []int{0, height / 8 * 4, height}
	}
	w := binio.NewWriter(binio.BigEndian)
	writeAtom(w, 0, func() {
		w.U16(uint16(width), uint16(height), uint16(len(edges)-1))
		for n, bottom := range edges[1:] {
			writeAtom(w, keyStrip, func() {
				w.U16(0, 0, uint16(bottom-edges[n]), uint16(width))
				encodeStrip(w, img, image.Rect(0, edges[n], width, bottom))
			})
		}
	})
	return w.Data()
}

func encodeStrip(w *binio.Writer, img *image.NRGBA, area image.Rectangle) {
	const smooth = 260 // the most squared error in a block that one index may leave
	var detailed []bool
	var v1, v4 []vector
	for y := area.Min.Y; y < area.Max.Y; y += 4 {
		for x := 0; x < area.Max.X; x += 4 {
			quarters := [4]vector{quarterAt(img, x, y), quarterAt(img, x+2, y), quarterAt(img, x, y+2), quarterAt(img, x+2, y+2)}
			whole, miss := shrink(&quarters)
			detailed = append(detailed, miss > smooth)
			if miss > smooth {
				v4 = append(v4, quarters[:]...)
			} else {
				v1 = append(v1, whole)
			}
		}
	}
	indices4, indices1 := writeCodebook(w, atomCodebook, v4), writeCodebook(w, atomCodebook|onlyV1, v1)
	writeAtom(w, atomBlocks, func() {
		for group := range slices.Chunk(detailed, 32) {
			at, flags := w.Len(), uint32(0)
			w.U32(0)
			for n, isV4 := range group {
				if isV4 {
					w.Bytes(indices4[:4])
					flags, indices4 = flags|1<<(31-n), indices4[4:]
				} else {
					w.U8(indices1[0])
					indices1 = indices1[1:]
				}
			}
			w.SetU32(at, flags)
		}
	})
}

// quarterAt inverts the decoder's sums for 2 x 2 pixels. Those past the edge repeat it.
func quarterAt(img *image.NRGBA, left, top int) (q vector) {
	var red, blue, light int
	for n := range 4 {
		p := img.Pix[min(top+n/2, img.Rect.Dy()-1)*img.Stride+4*min(left+n%2, img.Rect.Dx()-1):]
		sevenfold := 2*int(p[0]) + 4*int(p[1]) + int(p[2])
		q[n] = int16((sevenfold + 3) / 7)
		red += 7 * int(p[0])
		blue += 7 * int(p[2])
		light += sevenfold
	}
	q[4], q[5] = int16(nearest(blue-light, 56)), int16(nearest(red-light, 56))
	return q
}

func nearest(sum, count int) int {
	if sum < 0 {
		return (sum - count/2) / count
	}
	return (sum + count/2) / count
}

// shrink returns the one entry that best stands for a block, and its squared error.
func shrink(quarters *[4]vector) (whole vector, miss int) {
	for n, q := range quarters {
		whole[n] = (q[0] + q[1] + q[2] + q[3] + 2) / 4
		whole[4] += q[4]
		whole[5] += q[5]
	}
	whole[4], whole[5] = int16(nearest(int(whole[4]), 4)), int16(nearest(int(whole[5]), 4))
	for n, q := range quarters {
		for axis, mean := range (vector{whole[n], whole[n], whole[n], whole[n], whole[4], whole[5]}) {
			miss += weights[axis] * int(q[axis]-mean) * int(q[axis]-mean)
		}
	}
	return whole, miss
}

// weights are what an error in each part of a vector costs in red, green and blue.
var weights = [6]int{1, 1, 1, 1, 6, 7}

// A cluster is the vectors that share an entry, by their numbers.
type cluster struct {
	members []int32
	sum     [6]int
	axis    int // along which they differ most
	spread  int // by how much
}

func newCluster(vectors []vector, members []int32) cluster {
	c := cluster{members: members}
	var squares [6]int
	for _, n := range members {
		for axis, v := range &vectors[n] {
			c.sum[axis], squares[axis] = c.sum[axis]+int(v), squares[axis]+int(v)*int(v)
		}
	}
	for axis, sum := range c.sum {
		if spread := weights[axis] * (squares[axis] - sum*sum/len(members)); spread > c.spread {
			c.axis, c.spread = axis, spread
		}
	}
	return c
}

// writeCodebook splits the widest cluster at its mean until the book is full, and returns each vector's entry.
func writeCodebook(w *binio.Writer, kind byte, vectors []vector) []byte {
	all, indices := make([]int32, len(vectors)), make([]byte, len(vectors))
	for n := range all {
		all[n] = int32(n)
	}
	clusters := make([]cluster, 0, 256)
	if len(all) > 0 {
		clusters = append(clusters, newCluster(vectors, all))
	}
	for len(clusters) > 0 && len(clusters) < 256 {
		widest := &clusters[0]
		for n := range clusters {
			if clusters[n].spread > widest.spread {
				widest = &clusters[n]
			}
		}
		if widest.spread == 0 {
			break
		}
		members, low := widest.members, 0
		for n, member := range members {
			if int(vectors[member][widest.axis])*len(members) < widest.sum[widest.axis] {
				members[n], members[low], low = members[low], member, low+1
			}
		}
		*widest = newCluster(vectors, members[:low])
		clusters = append(clusters, newCluster(vectors, members[low:]))
	}
	writeAtom(w, kind, func() {
		for entry, c := range clusters {
			for _, sum := range c.sum {
				w.U8(uint8(nearest(sum, len(c.members))))
			}
			for _, n := range c.members {
				indices[n] = byte(entry)
			}
		}
	})
	return indices
}

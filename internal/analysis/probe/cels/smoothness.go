package cels

import (
	"cmp"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
)

// A usage is what a coded cel's indices say about its palette.
type usage struct {
	used     []uint8         // the indices that occur, in order
	touching []pair          // unequal indices that lie side by side
	random   []pair          // the same indices, paired anew
	scores   map[int]float64 // by position, for the cels on which rules are tried
}

type pair struct {
	a, b   uint8
	weight int
}

// entries returns how long the palette is at least.
func (u *usage) entries() int {
	if len(u.used) == 0 {
		return 1
	}
	return int(u.used[len(u.used)-1]) + 1
}

// telling reports whether there are enough colours for smoothness to mean anything.
func (u *usage) telling() bool { return len(u.used) >= 4 }

// visitRows passes the stored pixels of a cel's rows, each with the row above, if the stage can afford that.
func (s *search) visitRows(c *cel, visit func(above, row []celpix.Pixel)) {
	layout := c.control().Own()
	if !s.spend(8 * layout.Width * layout.Height) {
		return
	}
	above := slices.Repeat([]celpix.Pixel{celpix.Clear}, layout.Width)
	layout.Rows(s.data[c.rows:s.size], func(_ int, row []celpix.Pixel) {
		visit(above, row)
		copy(above, row)
	})
}

func (s *search) usageOf(c *cel) *usage {
	const kept = 56
	if c.usage != nil {
		return c.usage
	}
	var touches [32][32]int32
	s.visitRows(c, func(above, row []celpix.Pixel) {
		left := celpix.Clear
		for x, p := range row {
			if p != celpix.Clear {
				touches[p&31][p&31]++
				if left != celpix.Clear {
					touches[p&31][left&31]++
				}
				if above[x] != celpix.Clear {
					touches[p&31][above[x]&31]++
				}
			}
			left = p
		}
	})
	u := new(usage)
	for a := range uint8(c.reach()) {
		if touches[a][a] > 0 {
			u.used = append(u.used, a)
		}
		for b := range a {
			if count := touches[a][b] + touches[b][a]; count > 0 {
				u.touching = append(u.touching, pair{a, b, int(4 * math.Sqrt(float64(count)))})
			}
		}
	}
	slices.SortStableFunc(u.touching, func(p, q pair) int { return cmp.Compare(q.weight, p.weight) })
	u.touching = slices.Clone(u.touching[:min(len(u.touching), kept)])
	for i, p := range u.touching {
		q, r := u.touching[(7*i+3)%len(u.touching)], u.touching[(11*i+5)%len(u.touching)]
		for _, anew := range []pair{{p.a, q.b, p.weight + q.weight}, {p.b, [2]uint8{r.a, r.b}[i&1], p.weight + r.weight}} {
			if anew.a != anew.b {
				u.random = append(u.random, anew)
			}
		}
	}
	c.usage = u
	return u
}

func distance(a, b uint16) int {
	red, green, blue := int(a>>10&31)-int(b>>10&31), int(a>>5&31)-int(b>>5&31), int(a&31)-int(b&31)
	return max(red, -red) + max(green, -green) + max(blue, -blue)
}

// impossible is the smoothness of bytes that cannot be a cel's palette.
const impossible = -0.5

// smoothness says how much closer the colours of touching pixels are than those of any two, with a palette at a position.
// It is about 0 for unrelated colours, and mostly from 0.3 to 1 for the right ones.
func (s *search) smoothness(c *cel, at int) float64 {
	u := s.usageOf(c)
	if at%2 != 0 || !s.spend(10) || !s.free(at, at+2*u.entries()) {
		return impossible
	}
	score, known := u.scores[at]
	if !known && s.spend(100+4*len(u.touching)+4*len(u.random)) {
		var plut celpix.PLUT
		for _, i := range u.used {
			plut[i] = s.half(at + 2*int(i))
		}
		score = max(u.judge(&plut), impossible+0.01)
		if u.scores != nil {
			u.scores[at] = score
		}
	}
	return score
}

func (u *usage) judge(plut *celpix.PLUT) float64 {
	const usualStep = 10
	var repeats, marked int
	var seen [64]uint16
	for _, i := range u.used {
		colour := plut[i]&0x7FFF + 1
		slot := &seen[colour*40503>>10]
		if *slot == colour {
			repeats++
		}
		*slot, marked = colour, marked+int(plut[i]>>15)
	}
	// An artist has no use for one colour twice, and the top bit is mostly the same in all entries.
	penalty := (2*float64(repeats) + 0.6*float64(min(marked, len(u.used)-marked))) / float64(max(len(u.used), 4))
	if len(u.random) == 0 || !u.telling() {
		return -penalty
	}
	mean := func(pairs []pair) float64 {
		var sum, weights int
		for _, p := range pairs {
			sum, weights = sum+p.weight*distance(plut[p.a&31], plut[p.b&31]), weights+p.weight
		}
		return 1 + float64(sum)/float64(weights)
	}
	near := mean(u.touching)
	return math.Log(mean(u.random)/near) - penalty - 0.2*math.Log(max(near/usualStep, 1))
}

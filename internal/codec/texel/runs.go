package texel

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
)

// A RunType is a way of storing a run. The fields that its Format lacks come from its colour word.
type RunType struct {
	Format Format
	Word   uint32
}

// Runs are the four run types of a compressed texture.
type Runs [4]RunType

// A run opens with a byte: two bits of type, and the length less one. Unless
// the type is Constant, the length has five bits and follows the varied flag.
const (
	varied          = 0x20 // each texel is stored, and not one for all
	longestRun      = 32
	longestConstant = 64
)

// Expand decodes a compressed level to count texels of format f, or as many as data holds.
func (r *Runs) Expand(f Format, data []byte, count int) []Texel {
	texels, bits := make([]Texel, 0, min(count, longestConstant*len(data))), binio.NewBits(data)
	for len(texels) < count {
		control := int(bits.Read(8))
		kind, length := r[control>>6], control%longestRun+1
		base, stored := FromWord(kind.Word), 1
		if kind.Format&Constant != 0 {
			length, stored = control%longestConstant+1, 0
		} else if control&varied != 0 {
			stored = length
		}
		t := f.Keep(base)
		for i := range min(length, count-len(texels)) {
			if i < stored {
				t = f.Keep(kind.Format.read(&bits, base))
			}
			if bits.Overrun() {
				return texels
			}
			texels = append(texels, t)
		}
	}
	return texels
}

// holds reports whether a run of this type can give t in a texture of format f.
func (k RunType) holds(f Format, t Texel) bool {
	got := FromWord(k.Word)
	if k.Format&Constant != 0 {
		return f.Keep(got) == t
	}
	stored := k.Format.Keep(t)
	if k.Format&HasSSB != 0 {
		got.SSB = stored.SSB
	}
	if k.Format.AlphaDepth() > 0 {
		got.A = stored.A
	}
	if k.Format.Direct() {
		got.R, got.G, got.B = stored.R, stored.G, stored.B
	} else {
		got.Index += (t.Index - got.Index) & uint8(1<<k.Format.ColorDepth()-1)
	}
	return f.Keep(got) == t
}

// plan finds the shortest coding. It returns its bits, or -1 if there is
// none, and for each texel the control byte of the best run that starts there.
func (r *Runs) plan(f Format, texels []Texel) (bits int, controls []uint8) {
	cost, controls := make([]int, len(texels)+1), make([]uint8, len(texels))
	var types [len(r)]struct {
		size int // of a texel
		held int // how many texels from here on the type can give
		end  int // where its best varied run from here ends
	}
	for t, kind := range r {
		types[t].size = kind.Format.Bits()
	}
	equal := 0
	for at := len(texels) - 1; at >= 0; at-- {
		equal++
		if at+1 == len(texels) || texels[at] != texels[at+1] {
			equal = 1
		}
		best := math.MaxInt
		try := func(control, length, bits int) {
			if total := 8 + bits + cost[at+length]; total < best {
				best, controls[at] = total, uint8(control|(length-1))
			}
		}
		for t, kind := range r {
			state := &types[t]
			if equal > 1 && state.held == 0 || equal == 1 && !kind.holds(f, texels[at]) {
				state.held = 0
				continue
			}
			state.held++
			if kind.Format&Constant != 0 {
				try(t<<6, min(equal, longestConstant), 0)
				continue
			}
			// The best end stays the best until a nearer one beats it, or it falls out of reach.
			last := at + 1
			if state.held == 1 || state.end > at+longestRun {
				last = at + min(state.held, longestRun)
				state.end = last
			}
			for end := last; end > at; end-- {
				if cost[end]+end*state.size <= cost[state.end]+state.end*state.size {
					state.end = end
				}
			}
			try(t<<6, min(equal, longestRun), state.size)
			try(t<<6|varied, state.end-at, (state.end-at)*state.size)
		}
		cost[at] = best
		if best == math.MaxInt {
			return -1, nil
		}
	}
	return cost[0], controls
}

// Compress returns the shortest coding of a level, or false if the run types cannot give one of its texels.
func (r *Runs) Compress(f Format, texels []Texel) ([]byte, bool) {
	bits, controls := r.plan(f, texels)
	if bits < 0 {
		return nil, false
	}
	var w binio.BitWriter
	for at := 0; at < len(texels); {
		control := int(controls[at])
		w.Write(uint32(control), 8)
		kind, length := r[control>>6], control%longestRun+1
		stored := texels[at : at+1]
		if kind.Format&Constant != 0 {
			length, stored = control%longestConstant+1, nil
		} else if control&varied != 0 {
			stored = texels[at : at+length]
		}
		for _, t := range stored {
			kind.Format.write(&w, t, FromWord(kind.Word))
		}
		at += length
	}
	return padded(&w), true
}

// ChooseRuns returns run types that suit the texels of all levels. The first can give any texel, and
// each other is the one that then saves most, of constants for the commonest texels and narrower indices.
func ChooseRuns(f Format, texels []Texel) *Runs {
	const opaqueBlack, commonest = 0x7F000000, 3
	counts := make(map[Texel]int)
	for _, t := range texels {
		counts[t]++
	}
	common := slices.SortedFunc(maps.Keys(counts), func(a, b Texel) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a.Word(), b.Word()))
	})
	var candidates []RunType
	for _, t := range common[:min(len(common), commonest)] {
		candidates = append(candidates, RunType{Constant, t.Word()})
	}
	for _, depth := range []Format{1, 2, 4, 6} {
		if f.Indexed() && int(depth) <= f.ColorDepth() && len(common) > 0 {
			candidates = append(candidates, RunType{HasColor | depth, common[0].Word() &^ 0xFF})
		}
	}
	whole := RunType{f, opaqueBlack}
	runs := Runs{whole, whole, whole, whole}
	least, _ := runs.plan(f, texels)
	for t := 1; t < len(runs); t++ {
		trial := runs
		for _, trial[t] = range candidates {
			if bits, _ := trial.plan(f, texels); bits < least {
				least, runs = bits, trial
			}
		}
	}
	return &runs
}

// Package table infers the directory of an archive that nobody has described. It knows no archive's magic number.
//
// The search meets columns of numbers near the start of the file, near its end and wherever a header word points (scan.go,
// varying.go), and reads them as offsets with sizes (pairs.go), as one of the two alone (single.go) or as headers before
// members (chain.go). It then settles the first and last record and the base (settle.go). Each reading earns bits for every
// coincidence that it explains and pays for every freedom that it takes (weigh.go), and the members testify (witness.go).
// Bits rank the readings. How sure the best is depends also on what it leaves open (confidence.go).
// A table is told in words (report.go) and as a description (starlark.go).
//
// The numbers in the weighing are estimates, tuned on generated and real archives. The tests hold them to those.
package table

import (
	"cmp"
	"io"
	"slices"
	"time"
)

// A Table is one reading of a file as an archive.
type Table struct {
	Shape   string
	Members []Member
	// Confidence is the chance that every member is exactly right. Below Sure the table is only a lead.
	Confidence float64
	Evidence   []string
	// Doubts says what keeps the confidence down.
	Doubts []string
	// Layout describes a record as a C struct.
	Layout string
	// Index names the file that holds the table, if that is another.
	Index string

	reading *reading
}

// Sure is the least confidence with which a table may be claimed.
const Sure = 0.8

// A Member lies inside the file. Name is as stored, or empty.
type Member struct {
	Name         string
	Slot         int // its record's number
	Offset, Size int64
	ModTime      time.Time
}

// A File is an archive, or a file that may be its index.
type File struct {
	Name string
	Data io.ReaderAt
	Size int64
}

// Known is a format that members may have, and whose files tell their own length.
type Known struct {
	Magic string
	// Length measures the file that starts at an offset of the archive, or returns 0.
	Length func(offset int64) int64
}

// Infer returns the likely readings of an archive, best first, with a table in itself or in one of the indexes.
// complete is false if the search ran out of its fixed allowance of work somewhere.
func Infer(archive File, indexes []File, known []Known) (tables []Table, complete bool) {
	if archive.Size < 16 {
		return nil, true
	}
	shared := &inference{known: known}
	shared.data = &file{data: archive.Data, size: archive.Size, work: &shared.work}
	searches := []*search{newSearch(shared, shared.data, "")}
	for _, index := range indexes {
		searches = append(searches, newSearch(shared, &file{data: index.Data, size: index.Size, work: &shared.work}, index.Name))
	}
	shared.run(searches)
	for _, r := range shared.found {
		r.measureMembers()
	}
	slices.SortStableFunc(shared.found, byBits)
	for _, r := range shared.found {
		if confidence, doubts := r.confidence(); confidence >= leastConfidence && len(tables) < 3 {
			tables = append(tables, r.report(confidence, doubts))
		}
	}
	slices.SortStableFunc(tables, func(a, b Table) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return tables, !shared.exhausted
}

// An inference is what the searches of one archive share.
type inference struct {
	data      *file
	known     []Known
	found     []*reading // best first
	decided   bool
	work      int64
	extras    int // how often the present stage was allowed more
	exhausted bool
}

// A search looks for the table in one file: the archive itself, or an index.
type search struct {
	*inference
	index     *file
	indexName string
	words     []word // of the header and the trailer
	byValue   map[int64][]word
	targets   []int64 // where those point
	alone     bool    // columns are tried by themselves, not in pairs
	paired    map[pairing]span
	lengths   cut      // of the rising columns that are tried
	varying   []*rows  // of names of varying length, once they have been sought
	wide      []window // for 32-bit numbers
	revisited *reading
	foreign   []span // tables of members that are not in this file

	// Scratch space.
	column   []extent
	origins  []span
	baseList []base
}

var anyLength = cut{0, 2 * maxRecords}

func newSearch(shared *inference, index *file, name string) *search {
	s := &search{inference: shared, index: index, indexName: name, lengths: anyLength, paired: make(map[pairing]span)}
	s.readWords()
	s.targets = s.pointers()
	s.wide = append(s.namedWindows(), s.windows()...)
	return s
}

// apart reports whether the table is sought in another file than the members.
func (s *search) apart() bool { return s.index != s.data }

func (s *search) stopped() bool { return s.work <= 0 || s.decided }

// stage gives a part of the search its own allowance, so that none can starve the others.
func (s *search) stage(shares float64, run func()) {
	if s.decided {
		return
	}
	// A small file is soon searched, and a large one may have a long table.
	share := min(16*s.index.size, 20_000+s.index.size, 100_000) + min(s.index.size/64, 400_000)
	if s.apart() {
		share = min(share, 60_000) + 4*s.index.size
	}
	s.work, s.extras = int64(shares*float64(share)), 0
	run()
	s.exhausted = s.exhausted || s.work <= 0
}

// allow adds to a stage's allowance once it has met a real table, so that its better readings are not left untried.
func (s *search) allow(records int) {
	if s.extras < 3 && records >= 8 {
		s.work, s.extras = max(s.work, 0)+int64(min(50_000+200*records, 40_000_000)), s.extras+1
	}
}

// run tries the shapes that prove most first, and stops where a reading is beyond what the later ones could show.
// Most data passes for narrow numbers or for a lone column, so those are costly.
func (shared *inference) run(searches []*search) {
	for _, phase := range []func(*search){(*search).widePairs, (*search).headers, (*search).oddPairs, (*search).loneColumns} {
		for _, s := range searches {
			phase(s)
			s.lookAgain()
			if len(shared.found) > 0 && shared.found[0].isStrong() {
				return
			}
		}
	}
}

// lookAgain searches the best reading's own records with a fresh allowance, which other columns may have used up before.
func (s *search) lookAgain() {
	if len(s.found) == 0 {
		return
	}
	best := s.found[0]
	if best == s.revisited || best.search != s || best.rows.origins != nil || best.bits < 40 {
		return
	}
	middle, stride := best.rows.at((best.ends.lo+best.ends.hi)/2, 0), best.rows.stride
	alone := s.alone
	for _, s.alone = range slices.Compact([]bool{false, alone}) {
		for _, walk := range []walker{s.rising, s.unordered} {
			s.stage(1, func() {
				s.allow(best.count())
				for other := 2 * stride; other >= 4; other-- {
					if stride%other == 0 || other%stride == 0 {
						s.scan(window{span: span{middle, middle}, strides: cut{other, other + 1}, records: 1}, 4, walk)
					}
				}
			})
		}
	}
	s.revisited = s.found[0]
}

func (s *search) scanAll(width int, windows []window, walk walker) {
	for _, w := range windows {
		shares := max(float64(w.share), 0.2) * float64(width) / 4
		if s.alone || s.lengths.hi < anyLength.hi {
			shares /= 2
		}
		s.stage(shares, func() { s.scan(w, width, walk) })
	}
}

func (s *search) widePairs() {
	// Short columns are many and seldom tables, so they must not use up what the long ones need.
	for _, s.lengths = range []cut{{10, anyLength.hi}, {0, 10}} {
		s.scanAll(4, s.wide, s.rising)
	}
	s.lengths = anyLength
	s.varyingRecords()
	s.scanAll(4, s.wide, s.unordered)
}

func (s *search) headers() {
	if !s.apart() {
		s.stage(4, func() { s.chains(4) })
		s.stage(6, s.namedChains)
		s.stage(2, s.textChains)
		s.stage(4, func() { s.chains(2) })
	}
}

func (s *search) oddPairs() {
	for _, at := range s.starts(6) {
		s.stage(2, func() { s.looseRecords(at) })
	}
	s.narrow()
}

func (s *search) loneColumns() {
	s.alone = true
	if !s.apart() {
		s.stage(2, s.laterSizes)
	}
	s.widePairs()
	s.narrow()
}

// starts returns the likeliest places for a table.
func (s *search) starts(most int) []int64 {
	return append([]int64{0}, s.targets[:min(len(s.targets), most-1)]...)
}

func (s *search) narrow() {
	windows := s.windows()
	s.scanAll(2, windows[:min(len(windows), 6)], s.rising)
	s.scanAll(3, windows[:min(len(windows), 5)], s.rising)
	s.scanAll(3, []window{{span: span{0, headWindow}, strides: cut{3, 13}, share: 3}}, s.unordered)
	for _, at := range s.starts(3) {
		s.stage(2, func() { s.narrowColumns(at) })
	}
}

// narrowColumns tries every column of 16-bit numbers that starts soon after a position and has room for three records.
func (s *search) narrowColumns(from int64) {
	const width, farthest = 2, 64
	for lead := int64(0); lead < farthest && !s.stopped(); lead++ {
		longest := min(shortStride, (s.index.size-from-lead-width)/2)
		for stride := max(width, lead-24); stride <= longest; stride++ {
			for _, big := range [...]bool{false, true} {
				s.counted(rows{first: from + lead, stride: int(stride)}, field{width: width, big: big})
			}
		}
	}
}

func byBits(a, b *reading) int { return cmp.Compare(b.bits, a.bits) }

// leastBits is the evidence below which a reading is not kept.
const leastBits = 22

// keep holds the best few readings, and of those with the same members only the best.
func (s *search) keep(r *reading) {
	const kept = 6
	for _, e := range r.extents {
		if e.full() {
			mixed := uint64(e.start)*0x9E3779B97F4A7C15 + uint64(e.size)
			r.digest += (mixed ^ mixed>>29) * 0xBF58476D1CE4E5B9
		}
	}
	if i := slices.IndexFunc(s.found, func(other *reading) bool { return other.digest == r.digest }); i < 0 {
		s.found = append(s.found, r)
	} else {
		// Two ways to the same members bear each other out. The one that leaves less open is told.
		other := s.found[i]
		mine, _ := r.soundness()
		theirs, _ := other.soundness()
		if mine > theirs+0.1 || mine > theirs-0.1 && r.bits > other.bits {
			s.found[i] = r
		}
		s.found[i].bits = max(r.bits, other.bits)
	}
	slices.SortStableFunc(s.found, byBits)
	s.found = s.found[:min(len(s.found), kept)]
	s.decided = s.found[0].leavesNoDoubt()
	if s.found[0] == r && r.bits > 100 {
		s.allow(r.distinct)
	}
}

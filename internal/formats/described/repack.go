package described

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/spool"
)

// A change is new content for one span of an item.
type change struct {
	*item
	span    *span
	content format.Member // as it is stored
	// unpacked is what a member must read back as.
	unpacked format.Member
	demands  []demand
	// forks says that a member which is not replaced has the same bytes. They stay, and the content follows them.
	forks bool
}

func (c *change) isMember() bool { return c.unpacked.Open != nil }
func (c *change) title() string  { return cmp.Or(c.name, "the edit") }

// A demand is a number besides offsets and sizes that must change with the content, such as a picture's width.
type demand struct {
	what   string
	stored amount
	want   int64
}

// A repack is the writing of one file with changes.
type repack struct {
	*run
	w *format.Writing
	// asked holds all changes, and changes one for each range.
	asked, changes []*change
	starts         []int64 // of all items, in order
	// untracked says why the description could not be followed, so that nothing may move.
	untracked error
	// failed is an error of the disk or the job, after which no other style is tried.
	failed error

	spansEndingAt func() map[int64][]*span
}

func (d *description) startRepack(w *format.Writing) (*repack, error) {
	plain, err := d.list(w.Original, false)
	if err != nil {
		return nil, fmt.Errorf("the original: %w", err)
	}
	if err := plain.checkUnderstood(w); err != nil {
		return nil, err
	}
	p := &repack{w: w}
	p.run, p.untracked = d.list(w.Original, true)
	if p.untracked == nil && !slices.EqualFunc(p.items(), plain.items(), sameItem) {
		p.untracked = errors.New("the description uses its numbers in a way that cannot be followed")
	}
	if p.untracked != nil {
		p.run, plain.tracking = plain, new(tracking)
	}
	for _, it := range p.items() {
		if it.data != nil && it.data.file == p.main {
			p.starts = append(p.starts, it.data.start.value)
		}
	}
	slices.Sort(p.starts)
	slices.Sort(p.occupied)
	p.spansEndingAt = sync.OnceValue(func() map[int64][]*span {
		ending := make(map[int64][]*span)
		for _, a := range p.anchors {
			if a.isEnd {
				ending[a.at.value] = append(ending[a.at.value], a.span)
			}
		}
		return ending
	})
	return p, nil
}

// items returns the members and then the parts.
func (r *run) items() (all []*item) {
	for _, m := range r.members {
		all = append(all, &m.item)
	}
	for _, p := range r.parts {
		all = append(all, &p.item)
	}
	return all
}

func sameItem(a, b *item) bool { return a.name == b.name && sameRange(a.data, b.data) }

func sameRange(a, b *span) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.file.name == b.file.name && a.start.value == b.start.value && a.end.value == b.end.value
}

func overlap(a, b *span) bool {
	return a != nil && b != nil && a.file == b.file && a.start.value < b.end.value && b.start.value < a.end.value
}

// isShared reports whether several parts use some of a span. Any file may use one that lies outside this one.
func (p *repack) isShared(s *span) bool {
	users := 0
	for _, other := range p.parts {
		if overlap(other.palette, s) || overlap(other.data, s) {
			users++
		}
	}
	return users > 1 || s.file != p.main
}

func (p *repack) add(c *change) error {
	if c.span.file != p.main {
		return fault.Unsupported("it lies in %s, and only the file itself is written", c.span.file.name)
	} else if err := c.span.missing("content"); err != nil || c.span.start.value > p.main.size.value {
		return c.line.mark(cmp.Or(err, fault.Damaged("it lies outside the file")))
	}
	p.changes = append(p.changes, c)
	return nil
}

// sortChanges puts them in the order of the file. Two of the same bytes must agree.
func (p *repack) sortChanges() error {
	slices.SortStableFunc(p.changes, func(a, b *change) int {
		return cmp.Or(cmp.Compare(a.span.start.value, b.span.start.value), cmp.Compare(a.span.end.value, b.span.end.value))
	})
	var distinct []*change
	for i, c := range p.changes {
		if i == 0 || !overlap(c.span, distinct[len(distinct)-1].span) {
			distinct = append(distinct, c)
			continue
		}
		kept := distinct[len(distinct)-1]
		if !sameRange(c.span, kept.span) || compareBytes(c.content, kept.content, 0) != nil {
			return fault.DoesNotFit("%s and %s share their bytes, and were edited differently", kept.title(), c.title())
		}
		kept.demands = append(kept.demands, c.demands...)
	}
	p.asked, p.changes = p.changes, distinct
	p.findForks()
	return nil
}

func (p *repack) findForks() {
	replaced, byStart := make(map[*item]bool), make(map[int64]*change)
	for _, c := range p.asked {
		replaced[c.item] = true
	}
	for _, c := range p.changes {
		if c.isMember() && c.span.length() > 0 {
			byStart[c.span.start.value] = c
		}
	}
	for _, m := range p.members {
		if c := byStart[m.data.start.value]; c != nil && !replaced[&m.item] && sameRange(m.data, c.span) {
			c.forks = true
		}
	}
}

// styles lists the ways to try that move things, the most faithful first.
func (p *repack) styles() (styles []style) {
	unit, sure := p.alignment()
	styles = append(styles, style{unit: unit})
	if p.align > 0 {
		return append(styles, style{unit: unit, swallow: true})
	}
	// Where a member runs to the next, its padding is part of it. Members of one size are no sign of more than a word.
	if sure && slices.ContainsFunc(p.changes, func(c *change) bool { return !c.span.sized }) {
		const word, sector = 4, 512
		if unit < sector {
			unit = min(unit, word)
			styles = append(styles, style{unit: unit})
		}
		styles = append(styles, style{unit: unit, swallow: true})
	}
	slices.Sort(p.aligns)
	for _, stated := range slices.Compact(p.aligns) {
		styles = append(styles, style{unit: min(stated, maxAlignment)})
	}
	for unit /= 2; unit > 0; unit /= 2 {
		styles = append(styles, style{unit: unit})
	}
	return styles
}

// write tries one style after another, until the description reads back what it should.
func (p *repack) write() error {
	if err := p.sortChanges(); err != nil {
		return err
	}
	cannotMove := p.untracked
	if cannotMove == nil {
		if cannotMove = p.move(); cannotMove == nil || p.failed != nil {
			return p.failed
		}
	}
	unit, _ := p.alignment()
	var cannotStay error
	for _, st := range []style{{unit: unit, inPlace: true}, {unit: unit, inPlace: true, swallow: true}} {
		if st.swallow || p.untracked == nil {
			if cannotStay = p.try(st); cannotStay == nil || p.failed != nil {
				return p.failed
			}
		}
	}
	if cannotStay.Error() == cannotMove.Error() {
		return fault.DoesNotFit("%v", cannotStay)
	}
	return fault.DoesNotFit("%v; nothing can move, because of this: %v", cannotStay, cannotMove)
}

// move returns why no style works, or nil.
func (p *repack) move() (reason error) {
	const mostStyles = 32
	styles := p.styles()
	for i := 0; i < min(len(styles), mostStyles) && p.failed == nil; i++ {
		if slices.Contains(styles[:i], styles[i]) {
			continue
		}
		err := p.try(styles[i])
		if err == nil {
			return nil
		}
		if counted, ok := errors.AsType[unitError](err); ok && counted.unit > 1 && counted.unit <= maxAlignment {
			styles = append(styles, style{unit: counted.unit}, style{unit: counted.unit, swallow: true})
		} else if reason == nil || !styles[i].swallow {
			reason = err
		}
	}
	return cmp.Or(reason, errors.New("no layout fits the fields"))
}

// try writes the file in one style, or says why that does not work.
func (p *repack) try(st style) error {
	l, err := p.lay(st)
	if err != nil {
		return err
	}
	s, err := l.solve()
	if err != nil {
		return err
	}
	splicer, err := l.splicer(s)
	if err != nil {
		return err
	}
	var draft spool.Spool
	defer draft.Close()
	toDraft := *p.w
	toDraft.WriteSeeker = &draft
	if p.failed = splicer.Write(&toDraft); p.failed != nil {
		return p.failed
	}
	if err := l.verify(p.w.Original.View(&draft, draft.Size())); err != nil {
		p.failed = p.w.Context.Err()
		return fmt.Errorf("the new file would not read back right: %w", err)
	}
	l.report(s)
	p.failed = p.w.Copy(p.w, &draft, 0, draft.Size())
	return p.failed
}

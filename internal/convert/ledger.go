package convert

import "sync"

// A ledger passes on the records of a run in stored order, as soon as each one's turn has come.
// So a run holds only the records that are ahead of its slowest file.
type ledger struct {
	record func(*Asset)

	mu      sync.Mutex
	waiting [][]*line // a stack, of what is left at each depth
}

// A line is an item's entry in the ledger.
type line struct {
	settled bool
	asset   *Asset
	below   []*line
}

// settle fills in the line of an item whose own work is over.
func (l *ledger) settle(it *item) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*it.line = line{settled: true, asset: it.asset, below: linesOf(it.below)}
	l.passOn(false)
}

// close passes on what a run that stopped early has finished.
func (l *ledger) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.passOn(true)
}

func (l *ledger) passOn(all bool) {
	for len(l.waiting) > 0 {
		left := &l.waiting[len(l.waiting)-1]
		if len(*left) == 0 {
			l.waiting = l.waiting[:len(l.waiting)-1]
			continue
		}
		next := (*left)[0]
		if !next.settled && !all {
			return
		}
		if next.asset != nil {
			l.record(next.asset)
		}
		*left = (*left)[1:]
		l.waiting = append(l.waiting, next.below)
		*next = line{} // lets go of the record
	}
}

func linesOf(items []*item) []*line {
	lines := make([]*line, len(items))
	for i, it := range items {
		lines[i] = it.line
	}
	return lines
}

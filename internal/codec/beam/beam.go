// Package beam finds the codes of a sound codec with a state, by following the several paths of least squared error.
package beam

import "context"

// MaxWidth is the most paths that a search can follow.
const MaxWidth = 256

// A Step is a code, and the decoder's state after it. The low 16 bits of a state are the sample.
type Step struct {
	State int32
	Code  byte
}

// An Expander appends the steps worth trying from a state towards sample n.
// best marks the cheapest path, which must get at least one.
type Expander func(steps []Step, from int32, n int, best bool) []Step

type path struct {
	cost  int64
	state int32
	link
}

// A link is the last step of a path: its code, and the rank of the path that it went on from.
type link struct{ parent, code byte }

// run is how many samples are searched before the best path is taken for good, which bounds the memory.
const run = 4096

// Search returns a code for each sample of one channel, starting from the state 0.
func Search(ctx context.Context, samples []int16, width int, expand Expander) ([]byte, error) {
	codes := make([]byte, len(samples))
	links := make([]link, min(run, len(samples))*width) // by sample and rank
	paths, next := make([]path, 1, width), make([]path, 0, width)
	var steps []Step
	for start := 0; start < len(samples) && ctx.Err() == nil; start += run {
		end := min(start+run, len(samples))
		for n := start; n < end; n++ {
			next = next[:0]
			for parent, p := range paths {
				if len(next) == width && p.cost >= next[width-1].cost {
					break
				}
				steps = expand(steps[:0], p.state, n, parent == 0)
				for _, step := range steps {
					miss := int64(int16(step.State)) - int64(samples[n])
					if cost := p.cost + miss*miss; len(next) < width || cost < next[width-1].cost {
						next = insert(next, path{cost, step.State, link{byte(parent), step.Code}})
					}
				}
			}
			for i, p := range next {
				links[(n-start)*width+i] = p.link
			}
			paths, next = next, paths
		}
		for n, rank := end-1, 0; n >= start; n-- { // back along the cheapest path
			l := links[(n-start)*width+rank]
			codes[n], rank = l.code, int(l.parent)
		}
		paths = paths[:1]
	}
	return codes, ctx.Err()
}

// insert keeps the paths in order of cost and within their capacity. Of two that reach one state, the cheaper stays.
func insert(paths []path, p path) []path {
	at := 0
	for at < len(paths) && paths[at].state != p.state {
		at++
	}
	switch {
	case at < len(paths) && paths[at].cost <= p.cost:
		return paths
	case at == cap(paths):
		at--
	case at == len(paths):
		paths = paths[:at+1]
	}
	for ; at > 0 && paths[at-1].cost > p.cost; at-- {
		paths[at] = paths[at-1]
	}
	paths[at] = p
	return paths
}

package mercury

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A motion takes the place of a node's matrix.
type motion struct{ translation, rotation spline }

// A spline is a cubic for each component of each segment. A constant has one segment and no frames.
type spline struct {
	frames   []float32 // where the segments start and end
	segments [][4]cubic
}

// A cubic holds its factors from the highest power down.
type cubic [4]float32

func readMotion(r *binio.Reader) (id uint32, m motion) {
	const constantRotation, constantTranslation = 2, 8
	id = r.U32("id")
	flags := r.U32("flags")
	translationSize, rotationSize := int64(r.U32("translation size")), int64(r.U32("rotation size"))
	m.translation = readSpline(r.Section("translation", translationSize), "xyz", flags&constantTranslation != 0)
	m.rotation = readSpline(r.Section("rotation", rotationSize), "xyzw", flags&constantRotation != 0)
	return id, m
}

func readSpline(r *binio.Reader, components string, constant bool) (s spline) {
	if constant {
		s.segments = make([][4]cubic, 1)
		for i := range components {
			s.segments[0][i][3] = readNumber(r, components[i:i+1])
		}
		return s
	}
	count := r.Fits(int64(r.U32("segments")), int64(4+16*len(components)))
	r.Check(count > 0, "there are none")
	for range count + 1 {
		s.frames = append(s.frames, readNumber(r, "frame"))
	}
	r.Check(slices.IsSorted(s.frames), "the frames go backwards")
	s.segments = make([][4]cubic, count)
	for n := range s.segments {
		for i := range components {
			r.Group(components[i:i+1], func() {
				s.segments[n][i] = cubic{readNumber(r, "a"), readNumber(r, "b"), readNumber(r, "c"), readNumber(r, "d")}
			})
		}
	}
	return s
}

func (s spline) at(frame float32) (value [4]float32) {
	n, along := 0, float32(0)
	if s.frames != nil {
		n = sort.Search(len(s.segments)-1, func(i int) bool { return s.frames[i+1] > frame })
		along = fraction((frame - s.frames[n]) / (s.frames[n+1] - s.frames[n]))
	}
	for i, c := range s.segments[n] {
		value[i] = ((c[0]*along+c[1])*along+c[2])*along + c[3]
	}
	return value
}

func (m motion) translationAt(frame float32) media.Vec3 {
	v := m.translation.at(frame)
	return media.Vec3{v[0], v[1], v[2]}
}

func (m motion) rotationAt(frame float32) media.Quat { return geom.Unit(m.rotation.at(frame)) }

// moves reports whether a tree has a clip.
func (f *file) moves(t *tree) bool {
	return t.last > t.first && slices.ContainsFunc(t.nodes, func(n node) bool {
		m := f.motions[n.motion]
		return m.translation.frames != nil || m.rotation.frames != nil
	})
}

// keys picks the frames at which a spline is sampled, as a clip only glides straight: the ends of each segment,
// and every half frame between them unless the segment is very long.
func (t *tree) keys(s spline) (frames []float32, times []time.Duration) {
	const mostSteps = 128
	add := func(frame float32) {
		at := time.Duration(float64(frame-t.first) / float64(t.rate) * float64(time.Second))
		// glTF's times are floats, and must differ as such.
		if n := len(times); frame <= t.last && (n == 0 || at-times[n-1] > times[n-1]>>20+time.Microsecond) {
			frames, times = append(frames, frame), append(times, at)
		}
	}
	add(t.first)
	for n := range s.segments {
		start, length := s.frames[n], s.frames[n+1]-s.frames[n]
		if start >= t.last || start+length <= t.first {
			continue
		}
		steps := int(min(max(math.Ceil(2*float64(length)), 1), mostSteps))
		for step := range steps + 1 {
			if frame := start + length*float32(step)/float32(steps); frame > t.first && frame < t.last {
				add(frame)
			}
		}
	}
	add(t.last)
	return frames, times
}

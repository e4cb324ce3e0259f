package compare

import (
	"path"
	"reflect"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// parts lists the named parts that differ in two files that do. Of two nodes that are parts, it compares just those.
func (c *comparison) parts(old, now *tree.Node, at string) {
	olds, oldErr := old.Parts(old.Source())
	nows, err := now.Parts(now.Source())
	if old.IsPart() { // otherwise the file is listed as changed already, and its parts only add detail
		c.fail(old, oldErr)
		c.fail(now, err)
	} else if oldErr != nil || err != nil || old.Identify().ID() != now.Identify().ID() {
		return
	}
	add := func(p format.Part, change string, facts []Fact) {
		d := Difference{Path: path.Join(at, p.Name), Change: change, Format: now.Identify().ID(), Part: true, Facts: facts, FirstByte: -1}
		c.Differences = append(c.Differences, d)
	}
	left := map[string]format.Part{}
	for _, p := range nows {
		left[p.Name] = p
	}
	for _, o := range olds {
		n, found := left[o.Name]
		delete(left, o.Name)
		switch {
		case c.ctx.Err() != nil || o.Name == "" && !old.IsPart():
		case !found:
			add(o, Removed, nil)
		case old.IsPart() || slices.Contains(quickKinds, o.Kind):
			facts, same, err := comparePart(o, n)
			if old.IsPart() {
				c.fail(now, err)
			}
			if !same && err == nil {
				add(o, Changed, facts)
			}
		}
	}
	for _, n := range nows {
		if _, added := left[n.Name]; added && n.Name != "" {
			add(n, Added, nil)
		}
	}
}

// quickKinds leave out movies, which take long to decode, and models, which depend on other files.
var quickKinds = []media.Kind{media.KindImage, media.KindSound, media.KindText, media.KindTable}

func comparePart(old, now format.Part) (facts []Fact, same bool, err error) {
	defer fault.Guard(&err)
	if !slices.Contains(quickKinds, old.Kind) {
		return nil, false, fault.Unsupported("parts of the kind %s are not compared; compare their files", old.Kind)
	}
	a, oldErr := old.Decode()
	b, err := now.Decode()
	if err := fault.Join(oldErr, err); err != nil {
		return nil, false, err
	}
	return changedFacts(mediaFacts(a), mediaFacts(b)), sameMedia(a, b), nil
}

func sameMedia(old, now media.Media) bool {
	a, oldIsSound := old.(*media.Sound)
	b, nowIsSound := now.(*media.Sound)
	if !oldIsSound || !nowIsSound {
		return reflect.DeepEqual(old, now)
	}
	// SameSound forgives what the second sound lacks, as editors drop it.
	return slices.Equal(a.Loops, b.Loops) && slices.Equal(a.Markers, b.Markers) && a.BaseNote == b.BaseNote && importer.SameSound(a, b)
}

func mediaFacts(m media.Media) format.Facts {
	switch m := m.(type) {
	case *media.Picture:
		size := m.Frames[0].Image.Bounds().Size()
		return format.Facts{"width": size.X, "height": size.Y, "frames": len(m.Frames)}
	case *media.Sound:
		return format.Facts{}.AddSound(m)
	case *media.Table:
		return format.Facts{"rows": len(m.Rows)}
	}
	return nil
}

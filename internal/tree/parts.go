package tree

import (
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/media"
)

// Parts lists the media in the file, read through src, which is one of n's Sources.
// Their names are fit for a path, and their Decode never panics.
func (n *Node) Parts(src *format.Source) (parts []format.Part, err error) {
	defer fault.Guard(&err)
	f := n.Identify().Format
	if f == nil || f.Parts == nil {
		return nil, nil
	}
	listed, err := f.Parts(src)
	var taken names.Set
	for _, part := range listed {
		if part.Name != "" {
			part.Name = taken.Take(names.InTree(part.Name))
		}
		part.Label = escapeInvalid(part.Label)
		decode := part.Decode
		part.Decode = func() (m media.Media, err error) {
			defer fault.Guard(&err)
			m, err = decode()
			m, broken := format.Check(m)
			err = fault.Join(n.Damage(), err, broken, src.TakeLosses())
			if tooLong := checkLength(m, max(src.Size(), part.Stored), src.Limits()); tooLong != nil {
				return nil, tooLong
			}
			return m, err
		}
		if n.IsPart() && part.Name == n.part {
			part.Name = ""
			return []format.Part{part}, nil
		}
		parts = append(parts, part)
	}
	if n.IsPart() {
		return nil, fault.Join(err, n.parent.missing(n.part))
	}
	return parts, err
}

// checkLength refuses what would fill a disk, as silences, repeats and still frames can in a few bytes.
func checkLength(m media.Media, size int64, limits fault.Limits) error {
	timed, plays := m.(interface{ Duration() time.Duration })
	if !plays || format.Weight(m) <= float64(limits.Playable(size)) {
		return nil
	}
	return fault.OverLimit("a %s of %v is more than a file of %d bytes may play", m.Kind(), timed.Duration().Round(time.Second), size)
}

// PartNodes returns a node for each named part.
func (n *Node) PartNodes() ([]*Node, error) {
	if f := n.Identify().Format; n.IsPart() || f == nil || f.Parts == nil {
		return nil, nil
	}
	parts, err := n.Parts(n.Source())
	var nodes []*Node
	for _, part := range parts {
		if part.Name != "" {
			node := n.twin()
			node.parent, node.name, node.path, node.part = n, part.Name, n.below(part.Name), part.Name
			node.at, node.overlay, node.base = location{}, nil, nil
			node.member.Label = part.Label
			node.identified.Do(func() { node.identity = n.Identify() })
			nodes = append(nodes, node)
		}
	}
	return nodes, err
}

func (n *Node) partNamed(name string) *Node {
	nodes, _ := n.PartNodes()
	var found *Node
	for _, node := range nodes {
		if node.name == name || found == nil && names.Fold(node.name) == names.Fold(name) {
			found = node
		}
	}
	return found
}

package tree

import (
	"cmp"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/media"
)

// The ids of what has no format.
const (
	Unknown = "unknown"
	Folder  = "folder"
	Empty   = "empty"
	Section = "section" // a piece of a known file, such as a program's code
)

// Identity is the outcome of probing a file.
type Identity struct {
	Format *format.Format // nil for all that the ids above stand for
	Score  format.Score
	Chosen bool // named by the user or the container, not probed
	// NearMisses holds, by format id, why each format that came close refused an unknown file.
	NearMisses map[string]string
	Err        error  // the file could not be read
	plain      string // the id of what needs no format
	memberless bool   // other files of its format have members
}

// ID returns the format's id, or else Folder, Empty, Section or Unknown.
func (i Identity) ID() string {
	if i.Format != nil {
		return i.Format.ID
	}
	return cmp.Or(i.plain, Unknown)
}

// Identify tells the format. It probes only once.
func (n *Node) Identify() Identity {
	n.identified.Do(func() {
		defer fault.Guard(&n.identity.Err)
		n.identity = n.identify()
		if f := n.identity.Format; f != nil && f.HasMembers != nil && n.base == nil {
			n.identity.memberless = !f.HasMembers(n.source(n.env()))
		}
	})
	return n.identity
}

func (n *Node) identify() Identity {
	if n.IsFolder() {
		return Identity{plain: Folder}
	}
	if n.base != nil { // its bytes may not have been written yet
		return n.base.Identify()
	}
	src := n.source(n.env())
	if err := src.Readable(); err != nil {
		return Identity{Err: err}
	}
	if n.view.Format != nil {
		return Identity{Format: n.view.Format, Score: format.Certain, Chosen: true}
	}
	if n.Size() == 0 && n.Err() == nil {
		return Identity{plain: Empty}
	}
	if hinted := n.tree.byID[n.member.Format]; hinted != nil {
		return Identity{Format: hinted, Score: format.Certain, Chosen: true}
	}
	if n.heldAs == format.NamedFiles {
		return Probe(n.tree.config.Formats, src)
	}
	found := Probe(n.tree.config.Formats, n.sourceNamed("", n.env()))
	if found.Format == nil && n.heldAs == format.Sections {
		return Identity{plain: Section}
	}
	return found
}

// Probe returns the format that scores highest on src.
func Probe(formats []*format.Format, src *format.Source) Identity {
	var best Identity
	for _, f := range formats {
		if f.Probe == nil || src.Size() == 0 {
			continue
		}
		match := f.Probe(src)
		if match.Score > best.Score {
			best.Format, best.Score = f, match.Score
		} else if match.Reason != "" {
			if best.NearMisses == nil {
				best.NearMisses = make(map[string]string)
			}
			best.NearMisses[f.ID] = match.Reason
		}
		if best.Score >= format.Certain {
			break
		}
	}
	return best
}

// A Description is what a file's headers say.
type Description struct {
	Kind     media.Kind
	Facts    format.Facts
	Warnings []string
}

// Describe reads the facts. With an error, it gives those that could be read.
func (n *Node) Describe() (d Description, err error) {
	defer fault.Guard(&err)
	identity := n.Identify()
	f := identity.Format
	switch {
	case n.IsFolder():
		return Description{Kind: media.KindFolder}, nil
	case f == nil:
		return Description{Kind: media.KindOther}, fault.Join(n.Err(), identity.Err)
	}
	d.Kind = f.Kind
	if n.IsPart() {
		parts, err := n.Parts(n.Source())
		if len(parts) > 0 {
			d.Kind = parts[0].Kind
		}
		return d, err
	}
	var list *listing
	if f.MembersAndFacts != nil && n.base == nil {
		list = n.listing() // which the node keeps, so that asking for its children next costs nothing
	}
	if list != nil && list.facts != nil {
		d.Facts, d.Warnings, err = maps.Clone(list.facts), slices.Clone(list.warnings), list.err
		escapeFacts(d.Facts)
	} else if f.Describe != nil {
		src := n.Source()
		d.Facts, err = f.Describe(src)
		d.Warnings = src.Warnings()
		escapeFacts(d.Facts)
	}
	if f.KindOf != nil && d.Facts != nil {
		d.Kind = f.KindOf(d.Facts)
	}
	return d, fault.Join(n.Err(), n.Damage(), err)
}

// escapeFacts keeps the bytes that are not UTF-8, which JSON would turn into U+FFFD.
func escapeFacts(facts format.Facts) {
	for key, value := range facts {
		switch value := value.(type) {
		case string:
			facts[key] = escapeInvalid(value)
		case []string:
			if slices.ContainsFunc(value, func(text string) bool { return !utf8.ValidString(text) }) {
				escaped := make([]string, len(value))
				for i, text := range value {
					escaped[i] = escapeInvalid(text)
				}
				facts[key] = escaped
			}
		}
	}
}

func escapeInvalid(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return names.Printable(text)
}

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
	if timed, ok := m.(interface{ Duration() time.Duration }); ok && m.Kind() != media.KindImage && format.Weight(m) > float64(limits.Playable(size)) {
		return fault.OverLimit("a %s of %v is more than a file of %d bytes may play", m.Kind(), timed.Duration().Round(time.Second), size)
	}
	return nil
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

package tree

import (
	"cmp"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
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

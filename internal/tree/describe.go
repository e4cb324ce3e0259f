package tree

import (
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/media"
)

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

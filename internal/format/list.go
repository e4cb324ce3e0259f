package format

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/fault"
)

// A List is all that a container is to hold. It starts with one entry for each of the original's members, at the
// index that Members gives it, and the new members follow. A folder comes before what it holds.
type List []Entry

// An Entry is a member, with its new bytes if it has any, and what becomes of it.
type Entry struct {
	Member
	Fate Fate
}

// A Fate is what becomes of a member.
type Fate int

// The fates.
const (
	Kept Fate = iota
	Replaced
	Removed
	Added
)

// ListOf returns a list in which all members have one fate.
func ListOf(members []Member, fate Fate) List {
	list := make(List, len(members))
	for i, member := range members {
		list[i] = Entry{member, fate}
	}
	return list
}

// Replaced returns the members with new bytes, by their index.
func (l List) Replaced() map[int]Member {
	replaced := make(map[int]Member)
	for i, entry := range l {
		if entry.Fate == Replaced {
			replaced[i] = entry.Member
		}
	}
	return replaced
}

// Added returns the new members.
func (l List) Added() (added []Member) {
	for _, entry := range l {
		if entry.Fate == Added {
			added = append(added, entry.Member)
		}
	}
	return added
}

// Has reports whether any entry has one of the fates.
func (l List) Has(fates ...Fate) bool { return l.first(fates...) != nil }

func (l List) first(fates ...Fate) *Entry {
	for i := range l {
		if slices.Contains(fates, l[i].Fate) {
			return &l[i]
		}
	}
	return nil
}

// CheckSameMembers refuses a list that adds or removes anything.
func (l List) CheckSameMembers() error {
	if entry := l.first(Added, Removed); entry != nil {
		return fault.Unsupported("%s: members of this container can be replaced, but not added or removed", entry.SlashPath())
	}
	return nil
}

// CheckNumbering refuses what would mislead a game that knows members by number, counting from first:
// a removal, or a new member whose name does not start with the next number.
func (l List) CheckNumbering(first int) error {
	for i, entry := range l {
		name := entry.SlashPath()
		switch {
		case entry.Fate == Removed:
			return fault.DoesNotFit("%s cannot be removed, as the game finds the members by number; replace it instead", name)
		case entry.Fate == Added && (entry.Folder || LeadingNumber(name) != first+i):
			return fault.DoesNotFit("%s cannot be added, as the game finds the members by number; the next is a file named %03d",
				name, first+i)
		}
	}
	return nil
}

// LeadingNumber returns the number that a name starts with, or -1.
func LeadingNumber(name string) int {
	rest := strings.TrimLeft(name, "0123456789")
	number, err := strconv.Atoi(strings.TrimSuffix(name, rest))
	if err != nil {
		return -1
	}
	return number
}

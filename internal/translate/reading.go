package translate

import (
	"context"
	"io"

	"github.com/trowel/trowel/internal/analysis/charset"
	"github.com/trowel/trowel/internal/analysis/disasm"
	"github.com/trowel/trowel/internal/analysis/literals"
	"github.com/trowel/trowel/internal/analysis/program"
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/tree"
)

func isProgram(n *tree.Node) bool {
	return n != nil && !n.IsFolder() && n.Identify().Format != nil && n.Identify().Format.Program != nil
}

// The limits on strings follow that on a container's members, so that users can raise them.
func mostInSearch(n *tree.Node) int { return n.Tree().Config().Limits.Members / 2 }
func mostInFile(n *tree.Node) int   { return mostInSearch(n) / 2 }

// An analysis is a program whose code has been told from its data.
type analysis struct {
	path    string
	program *program.Program
	listing *disasm.Listing
}

// A reading finds the strings of files. It keeps the last program, whose sections come one after the other.
type reading struct {
	ctx  context.Context
	last analysis
}

// analyse tells of a program's faults only for the first of its sections.
func (r *reading) analyse(n *tree.Node) error {
	if r.last.path == n.Path() && r.last.program != nil {
		return nil
	}
	loaded, err := n.Identify().Format.Program(n.Source())
	r.last = analysis{path: n.Path(), program: loaded}
	if loaded != nil {
		r.last.listing = disasm.New(loaded)
	}
	return fault.Join(n.Err(), n.Damage(), err)
}

// literalsOf returns those of a program's section, or else of any bytes. Of a damaged file it gives them with the error.
func (r *reading) literalsOf(n *tree.Node, characters *charset.Table) (found []literals.Literal, err error) {
	defer fault.Guard(&err)
	if !isProgram(n.Parent()) {
		found, err = literals.InData(r.ctx, n.Reader(), characters, func(count int) error {
			if most := mostInFile(n); count > most {
				return fault.OverLimit("it has more than %d strings", most)
			}
			return nil
		})
		return found, fault.Join(n.Err(), n.Damage(), err)
	}
	err = r.analyse(n.Parent())
	if r.last.program == nil {
		return nil, err
	}
	for _, section := range r.last.program.Sections {
		if section.Member == n.OwnName() && int64(len(section.Data)) == n.Size() {
			return literals.InSection(r.last.program, r.last.listing, section, characters), err
		}
	}
	return nil, err
}

// literalAt returns a string if the file has it at its place, whether or not a search would find it.
func literalAt(file *io.SectionReader, s String, characters *charset.Table) (found literals.Literal, there bool, err error) {
	if s.Offset < 0 || s.Offset >= file.Size() {
		return found, false, nil
	}
	// Take the byte before it, which may give its length, at most two bytes a character, and the byte after it.
	start := max(s.Offset-1, 0)
	data := make([]byte, min(2*int64(len(s.Text))+2, file.Size()-start))
	if err := binio.ReadFull(file, data, start); err != nil {
		return found, false, err
	}
	at := int(s.Offset - start)
	found = literals.Bare(data, at, characters.Match(data[at:], s.Text))
	found.Offset, found.Text = s.Offset, s.Text
	return found, found.Size > 0, nil
}

package translate

import (
	"context"
	"io"
	"strings"

	"github.com/trowel/trowel/internal/analysis/disasm"
	"github.com/trowel/trowel/internal/analysis/literals"
	"github.com/trowel/trowel/internal/analysis/program"
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/tree"
)

// baseOf returns the file or folder on disk from which the places of a node's strings count.
// So a catalogue of one program fits its whole disc.
func baseOf(n *tree.Node) *tree.Node {
	for n.Parent() != nil && !n.InFileSystem() {
		n = n.Parent()
	}
	return n
}

func pathBelow(base, n *tree.Node) string {
	if n == base || n.Parent() == nil {
		return ""
	}
	return strings.TrimPrefix(pathBelow(base, n.Parent())+"/"+n.Name(), "/")
}

func isProgram(n *tree.Node) bool {
	return n != nil && !n.IsFolder() && n.Identify().Format != nil && n.Identify().Format.Program != nil
}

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

func (r *reading) analyse(n *tree.Node) (err error) {
	if r.last.path != n.Path() || r.last.program == nil {
		r.last = analysis{path: n.Path()}
		if r.last.program, err = n.Identify().Format.Program(n.Source()); r.last.program != nil {
			r.last.listing = disasm.New(r.last.program)
		}
	}
	return err
}

// literalsOf returns those of a program's section, or else of any bytes.
func (r *reading) literalsOf(n *tree.Node, charset *literals.Charset) (found []literals.Literal, err error) {
	defer fault.Guard(&err)
	if !isProgram(n.Parent()) {
		found, err = literals.InData(r.ctx, n.Reader(), charset, n.Tree().Config().Limits.CheckMembers)
		return found, fault.Join(err, n.Err())
	}
	err = r.analyse(n.Parent())
	if r.last.program == nil {
		return nil, err
	}
	for _, section := range r.last.program.Sections {
		if section.Member == n.OwnName() && int64(len(section.Data)) == n.Size() {
			return literals.InSection(r.last.program, r.last.listing, section, charset), err
		}
	}
	return nil, err
}

// literalAt returns a string if the file has it at its place, whether or not a search would find it.
func literalAt(file *io.SectionReader, s String, charset *literals.Charset) (found literals.Literal, there bool, err error) {
	if s.Offset < 0 || s.Offset >= file.Size() {
		return found, false, nil
	}
	start := max(s.Offset-1, 0)
	data := make([]byte, min(2*int64(len(s.Text))+2, file.Size()-start))
	if err := binio.ReadFull(file, data, start); err != nil {
		return found, false, err
	}
	at := int(s.Offset - start)
	found = literals.Bare(data, at, charset.Match(data[at:], s.Text))
	found.Offset, found.Text = s.Offset, s.Text
	return found, found.Size > 0, nil
}

// Package verify reads discs, archives and mods whole, and tells what their formats' checks find.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// Options are those of Run.
type Options struct {
	// Filter picks the discs and archives in a folder. Each is checked whole.
	Filter tree.Filter
	List   *List // may be nil
	// Tell gets each report as soon as it is done. Its error ends the run.
	Tell func(Report) error
}

// A Report is what was found in one disc, archive or mod.
type Report struct {
	Path, Format string
	Verdict      format.Verdict // good, wrong or unchecked
	Name         string         // from the List
	Findings     []format.Finding
}

// Run verifies a file, or what a folder holds. It returns how many files of the folder were no discs, archives or parts of a mod.
func Run(ctx context.Context, n *tree.Node, options Options) (passedOver int, err error) {
	if n.IsPart() {
		n = n.Parent()
	}
	r := &run{Options: options, ctx: ctx}
	if n.IsFolder() {
		r.folder(n, "", false)
	} else {
		// A track alone would seem cut short, or have another's sectors after its own.
		r.tell(r.reportsOn(cmp.Or(n.Owner(), n))...)
	}
	return r.passedOver, cmp.Or(r.err, ctx.Err())
}

type run struct {
	Options
	ctx        context.Context
	passedOver int
	err        error
}

func (r *run) stopped() bool { return r.err != nil || r.ctx.Err() != nil }

// folder checks what a folder on disk holds. inMod says that it lies in a mod, whose check has covered its loose files.
func (r *run) folder(n *tree.Node, at string, inMod bool) {
	defer n.Release()
	v := &format.Verifying{Context: r.ctx}
	children, err := n.Children()
	v.Fail("members", err)
	r.passedOver += len(n.LeftOut())
	if !inMod && r.Filter.Includes(at) {
		inMod = checkMod(v, n)
	}
	if len(v.Findings) > 0 {
		r.tell(newReport(n, v, ""))
	}
	for _, child := range children {
		switch at := path.Join(at, child.Name()); {
		case r.stopped() || r.Filter.Excludes(at):
		case child.IsFolder():
			r.folder(child, at, inMod)
		case !r.Filter.Includes(at) || child.Owner() != nil:
		case isWorthChecking(child) || looksLikeDump(child) || child.Identify().Err != nil:
			r.tell(r.reportsOn(child)...)
		default:
			child.Release()
			if !inMod {
				r.passedOver++
			}
		}
	}
}

// checkMod reports whether any game took the folder or container for its own.
func checkMod(v *format.Verifying, n *tree.Node) bool {
	before := len(v.Findings)
	for _, f := range n.Tree().Config().Formats {
		if f.Verify.Mod != nil {
			guarded(v, func() { f.Verify.Mod(v, n.Place()) })
		}
	}
	return len(v.Findings) > before
}

// guarded turns a panic in a check into a finding.
func guarded(v *format.Verifying, check func()) {
	var err error
	defer func() { v.Fail("members", err) }()
	defer fault.Guard(&err)
	check()
}

func checksOf(n *tree.Node) format.Checks {
	if f := n.Identify().Format; f != nil {
		return f.Verify
	}
	return format.Checks{}
}

func keepsChecks(n *tree.Node) bool { return checksOf(n).Sums != "" || checksOf(n).Whole != nil }

// isWorthChecking leaves out what only a catch-all format, such as IFF, takes for one.
func isWorthChecking(n *tree.Node) bool {
	return keepsChecks(n) || n.IsArchive() && n.Identify().Score != format.Generic
}

// promised returns the format of disc or archive that the name of an unknown file, or of a text, speaks for, or nil.
func promised(n *tree.Node) *format.Format {
	if f := n.Identify().Format; f != nil && f.Kind != media.KindText {
		return nil
	}
	if hasEnding(n.Name(), ".bin", ".img") || isResourceFork(n) { // too many other files have those endings
		return nil
	}
	for _, f := range n.Tree().Config().Formats {
		if f.Members != nil && hasEnding(n.Name(), f.Endings...) {
			return f
		}
	}
	return nil
}

// looksLikeDump reports whether a file that is no container to Trowel is named like a disc or an archive, so that it needs a verdict.
func looksLikeDump(n *tree.Node) bool {
	if promised(n) != nil {
		return true
	}
	if n.Identify().Format != nil || isResourceFork(n) {
		return false
	}
	if hasEnding(n.Name(), ".bin", ".img") {
		return isWholeTrack(n.Size(), 2352) || isWholeTrack(n.Size(), 2048)
	}
	return hasEnding(n.Name(), format.UnreadImageEndings...) || hasEnding(n.Name(), format.UnreadArchiveEndings...)
}

func isWholeTrack(size, sectorSize int64) bool {
	const shortest = 300 // sectors, or the four seconds that a CD's track must have
	return size%sectorSize == 0 && size >= shortest*sectorSize
}

func hasEnding(name string, endings ...string) bool {
	return slices.Contains(endings, strings.ToLower(path.Ext(name)))
}

// isResourceFork is true of what macOS puts beside each file, under nearly the same name.
func isResourceFork(n *tree.Node) bool { return strings.HasPrefix(n.Name(), "._") }

// reportsOn gives the report on one file, and then those on the discs and archives that it merely packs.
func (r *run) reportsOn(n *tree.Node) []Report {
	defer n.Release()
	c := &checking{Verifying: format.Verifying{Context: r.ctx}, run: r}
	c.check(n)
	var name string
	if dumps := dumpsOf(n); r.List != nil && dumps != nil {
		guarded(&c.Verifying, func() { name = r.List.name(&c.Verifying, n.Name(), dumps(n.Source())) })
	}
	return append([]Report{newReport(n, &c.Verifying, name)}, c.packed...)
}

// dumpsOf lets a list name even a disc that Trowel cannot open.
func dumpsOf(n *tree.Node) func(*format.Source) []format.Dump {
	if n.Identify().Format != nil || n.Size() == 0 {
		return checksOf(n).Dumps
	}
	return func(*format.Source) []format.Dump { return []format.Dump{{{Name: "the file", Data: n.Reader()}}} }
}

func newReport(n *tree.Node, v *format.Verifying, name string) Report {
	report := Report{Path: n.Path(), Format: n.Identify().ID(), Verdict: format.Good, Name: name}
	said, has := map[string]bool{}, map[format.Verdict]bool{}
	for _, f := range v.Findings {
		if key := fmt.Sprint(f.Text, f.Files); !said[key] { // several checks may meet one fault
			said[key] = true
			has[f.Verdict] = true
			report.Findings = append(report.Findings, f)
		}
	}
	switch {
	case has[format.Wrong]:
		report.Verdict = format.Wrong
	case !has[format.Good], v.Incomplete && name == "": // the hashes of a list vouch for what could not be read
		report.Verdict = format.Unchecked
	}
	return report
}

func (r *run) tell(reports ...Report) {
	for _, report := range reports {
		if !r.stopped() {
			r.err = r.Tell(report)
		}
	}
}

// copyAll reads in pieces large enough for a CHD to unpack on all cores.
func copyAll(ctx context.Context, to io.Writer, data *io.SectionReader) error {
	buffer := make([]byte, min(data.Size(), 1<<20))
	for at := int64(0); at < data.Size(); at += int64(len(buffer)) {
		piece := buffer[:min(int64(len(buffer)), data.Size()-at)]
		if err := errors.Join(ctx.Err(), binio.ReadFull(data, piece, at)); err != nil {
			return err
		}
		to.Write(piece) // a hash, or nothing
	}
	return nil
}

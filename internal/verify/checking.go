package verify

import (
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
)

// A checking is the work on one file.
type checking struct {
	format.Verifying
	run           *run
	files, failed int
	// packs marks a zip or the like. Its discs and archives get reports of their own, which packed holds.
	packs  bool
	packed []Report
	// nested marks a file on a disc or in a game's archive, of which only damage matters.
	nested bool
}

func (c *checking) check(n *tree.Node) {
	if !n.IsContainer() {
		c.plainFile(n)
		return
	}
	f, src := n.Identify().Format, n.Source()
	c.packs = f.Verify.Sums != "" && f.Verify.Mod == nil
	c.Fail("length", n.Err())
	if f.Verify.Whole != nil {
		guarded(&c.Verifying, func() { f.Verify.Whole(&c.Verifying, src) })
	}
	children, err := n.Children()
	c.Fail("members", err)
	for _, warning := range n.ListingWarnings() {
		if !c.hasFoundCut(warning) {
			c.Find(format.Warning, "members", "%s", warning)
		}
	}
	// A mod comes as a game's archive or as a zip, which both keep checksums, and may lie in a folder of either.
	mayBeMod := f.Verify.Sums != "" && !c.nested
	isMod := mayBeMod && checkMod(&c.Verifying, n)
	c.members(children, "", mayBeMod && !isMod)
	switch {
	case err != nil || c.failed > 0:
	case f.Verify.Sums != "":
		c.Find(format.Good, "members", "its files, %d in all, are whole and match %s", c.files, f.Verify.Sums)
	case c.files > 0:
		c.Find(format.Good, "members", "it holds all bytes of its %s", format.Counted(c.files, "file"))
	}
	if !keepsChecks(n) {
		c.Find(format.Unchecked, "members", "the format %s keeps no checksums", f.ID)
	}
}

// plainFile says why a file that is no container cannot be checked, or that it should have been one.
func (c *checking) plainFile(n *tree.Node) {
	description, err := n.Describe()
	c.Fail("members", fault.Join(err, c.read(n)))
	if len(c.Findings) > 0 {
		return
	}
	identity, promise := n.Identify(), promised(n)
	for _, warning := range description.Warnings {
		c.Find(format.Warning, "members", "%s", warning)
	}
	for _, id := range slices.Sorted(maps.Keys(identity.NearMisses)) {
		if identity.Format == nil {
			c.Find(format.Unchecked, "members", "it is not %s: %s", id, identity.NearMisses[id])
		}
	}
	switch {
	case promise != nil && n.Size() == 0:
		c.Find(format.Wrong, "length", "it is empty")
	case promise != nil && promise.Write.Shape != format.DiscImage: // an image may be of any machine's disc
		c.Find(format.Wrong, "members", "its name promises the format %s, and its content is %s", promise.ID, identity.ID())
	default:
		c.Find(format.Unchecked, "members", "its format is %s, which is no disc or archive that Trowel can check", identity.ID())
	}
}

func (c *checking) read(n *tree.Node) error {
	if err := n.Err(); err != nil {
		return err
	}
	err := copyAll(c.Context, io.Discard, n.Reader())
	return fault.Join(n.Damage(), err)
}

// members reads the files of one folder of a container. With findMods, it also checks the folders that are mods.
func (c *checking) members(children []*tree.Node, at string, findMods bool) {
	for _, child := range children {
		if c.Context.Err() != nil {
			return
		}
		at := path.Join(at, child.Name())
		if !child.IsFolder() {
			c.member(child, at)
			continue
		}
		inner := &format.Verifying{Context: c.Context}
		isMod := findMods && checkMod(inner, child)
		c.adopt(inner, at, true)
		below, _ := child.Children() // a container's listing has all the errors
		c.members(below, at, findMods && !isMod)
	}
}

// member reads one file of a container, and checks it in turn if it has checks of its own.
func (c *checking) member(n *tree.Node, at string) {
	if c.packs && n.Owner() != nil {
		return // it is read with its owner, so that it is unpacked once
	}
	defer n.Release()
	whole := c.readMember(n, at)
	for _, piece := range n.Pieces() {
		if c.packs && piece.Owner() == n {
			c.readMember(piece, path.Join(path.Dir(at), piece.Name()))
			defer piece.Release()
		}
	}
	switch {
	case !whole:
	case c.packs && !c.nested && (keepsChecks(n) || looksLikeDump(n)):
		c.packed = append(c.packed, c.run.reportsOn(n)...)
	case keepsChecks(n) && n.Owner() == nil:
		inner := &checking{Verifying: format.Verifying{Context: c.Context}, nested: true}
		inner.check(n)
		c.adopt(&inner.Verifying, at, false)
	}
}

func (c *checking) readMember(n *tree.Node, at string) (whole bool) {
	err := n.Err()
	if !c.AllRead {
		err = c.read(n)
	}
	c.files++
	if err != nil {
		c.failed++
		c.Fail("members", err, at)
	}
	return err == nil
}

// adopt takes over what was found below a path: all of it, or else only what is wrong or left undone.
func (c *checking) adopt(inner *format.Verifying, at string, all bool) {
	c.Incomplete = c.Incomplete || all && inner.Incomplete
	for _, f := range inner.Findings {
		undone := f.Verdict == format.Unchecked && inner.Incomplete
		if !all && f.Verdict != format.Wrong && !undone {
			continue
		}
		var files []string
		for _, file := range f.Files {
			files = append(files, at+"/"+file)
		}
		if files == nil {
			files = []string{at}
		}
		c.FindIn(files, f.Verdict, f.Check, "%s", f.Text)
	}
}

// hasFoundCut reports whether a listing's warning is of a cut that the check of the length has told of already.
func (c *checking) hasFoundCut(warning string) bool {
	const cut = "is cut short"
	tellsOfCut := func(f format.Finding) bool { return f.Check == "length" && strings.Contains(f.Text, cut) }
	return strings.Contains(warning, cut) && slices.ContainsFunc(c.Findings, tellsOfCut)
}

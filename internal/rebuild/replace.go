package rebuild

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// Replace writes the file or folder that holds asset to out, with the content of another file in asset's place.
func Replace(ctx context.Context, asset, with *tree.Node, out string, raw bool, options Options) (*Result, error) {
	j := newJob(ctx, asset, out, options)
	defer j.close()
	j.inputs = append(j.inputs, with.Root().HostPath())
	n := asset
	if asset.IsPart() {
		n = asset.Parent()
	}
	if n.IsFolder() {
		return nil, n.Fail(fault.Unsupported("a folder cannot be replaced; name a file in it"))
	}
	c := j.touch(n)
	c.From = []string{with.Path()}
	switch {
	case raw && (asset.IsPart() || with.IsFolder() || with.IsPart()):
		c.refuse(fault.Unsupported("a part or a folder has no bytes of its own"))
	case raw || !asset.IsPart() && !needsEncoding(n, with):
		c.raw = with
		if !raw && with.Identify().ID() != n.Identify().ID() {
			c.Warn("its format was %s, and that of the new bytes is %s", n.Identify().ID(), with.Identify().ID())
		}
	default:
		ending := strings.ToLower(with.Name()[strings.LastIndex(with.Name(), ".")+1:])
		if !c.refuse(writable(n, ending)) {
			c.refuse(c.addGiven(asset, with))
		}
	}
	return j.run()
}

// needsEncoding tells an edit from bytes that are ready to go in as they are.
func needsEncoding(n, with *tree.Node) bool {
	old, given := n.Identify().Format, with.Identify().Format
	switch {
	case with.IsFolder() || with.IsPart():
		return true
	case old == nil || old.Modern || old.Parts == nil && old.Targets == nil:
		return false
	case old.Kind == media.KindText && given != nil && given.Kind == media.KindText:
		data, _ := with.Source().Bytes()
		return old != given || utf8.Valid(data) && utf8.RuneCount(data) < len(data)
	case old == given: // an editor saves sound in the game's format, but not in its codec
		then, _ := n.Describe()
		now, _ := with.Describe()
		return old.Kind == media.KindSound && old.Encode != nil &&
			slices.ContainsFunc([]string{"codec", "rate", "channels"}, func(fact string) bool { return then.Facts[fact] != now.Facts[fact] })
	case with.Source().HasEnding(mediaEndings...) || with.Size() == 0 && old.Kind != media.KindText:
		return true
	case old.Kind == media.KindText && with.Source().HasEnding(".txt"): // even if it is empty, or does not look like text
		return true
	case given != nil && given.Kind == media.KindText:
		return old.Editable != nil || old.Kind == media.KindModel || hasEnding(with, sheetIndex)
	}
	return given != nil && (given.Modern || given.Kind == old.Kind && old.Encode != nil)
}

func (c *change) addGiven(asset, with *tree.Node) error {
	parts, err := c.node.Parts(c.node.Source())
	var name string
	if asset.IsPart() {
		name = asset.Name()
	}
	switch i := slices.IndexFunc(parts, func(p format.Part) bool { return p.Name == name || len(parts) == 1 }); {
	case i >= 0:
		c.addEdit(likePart(givenEdit(i, with), parts[i]))
	case c.node.Identify().Format.Targets != nil:
		c.addEdit(givenEdit(format.WholeFile, with))
	case len(parts) == 0:
		return fault.Join(err, fault.Unsupported("it has no part to replace"))
	default:
		return fmt.Errorf("it has %d parts; name one, such as %s/%s", len(parts), c.Path, parts[0].Name)
	}
	return nil
}

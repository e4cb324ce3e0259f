package edit

import (
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// CheckEncodes refuses a file that no edit can be written to.
func CheckEncodes(n *tree.Node) error {
	if f := n.Identify().Format; f == nil || f.Write.Encode == nil {
		return fault.Unsupported("Trowel cannot write the format %s; "+
			"undo the edit, or put in a file of that format with `trowel replace --raw`", n.Identify().ID())
	}
	return n.Err()
}

// checkSameFormat refuses bytes that the game could not read in the place of a file's own.
func checkSameFormat(n, with *tree.Node) error {
	old, given := n.Identify(), with.Identify()
	if given.Err != nil {
		return with.Fail(given.Err)
	}
	// Some formats are known only by their position in a container, or their name.
	knownByContext := old.Format != nil && (old.Chosen || old.Score < format.Certain) && given.Score < format.Certain
	if old.Format == given.Format || knownByContext && readsAs(with, n) {
		return nil
	}
	return fault.Unsupported("its format is %s, and that of %s is %s; `trowel replace --raw` puts the bytes in all the same",
		old.ID(), with.Name(), given.ID())
}

// readsAs reports whether a file, put in the place of another, is still of that format and whole.
func readsAs(file, old *tree.Node) bool {
	content := file.Member()
	tried := old.Overlaid(&tree.Overlay{Content: &content})
	if _, err := tried.Describe(); err != nil || tried.Identify().Format != old.Identify().Format {
		return false
	}
	parts, err := tried.Parts(tried.Source())
	for i := 0; i < len(parts) && err == nil; i++ {
		_, err = parts[i].Decode()
	}
	return err == nil
}

// needsEncoding tells an edit from bytes that are meant to go in as they are.
func needsEncoding(n, with *tree.Node, settings format.Settings) bool {
	old, given := n.Identify().Format, with.Identify().Format
	givenText := given != nil && given.Kind == media.KindText
	switch {
	case with.IsFolder() || with.IsPart():
		return true
	case old != nil && old.Everyday:
		isRecoded := settings.Recode(old) || n.Member().Rules.Recode(old)
		return old.Write.Encode != nil && (given != old || isRecoded && !codedAlike(n, with))
	case old == nil || old.Parts == nil && old.Targets == nil:
		return false
	case old.Kind == media.KindText && givenText:
		return old != given || !isStoredAlike(n, with)
	case old == given:
		return old.Write.Encode != nil && (settings.Recode(old) || !suits(n, with))
	case importer.IsMedia(with.Name()) || with.Size() == 0 && old.Kind != media.KindText:
		return true
	case old.Kind == media.KindText && with.Source().HasEnding(".txt"): // even if it is empty, or does not look like text
		return true
	case old.Kind == media.KindMovie && given == nil: // ffmpeg knows more kinds of video than any list of endings
		return old.Write.Encode != nil
	case givenText:
		return old.Write.Editable != nil || old.Kind == media.KindModel || importer.IsSheetIndex(with)
	}
	return given != nil && (given.Everyday || given.Kind == old.Kind && old.Write.Encode != nil)
}

// suits reports whether a file of the original's format can go in as it is.
func suits(n, with *tree.Node) bool {
	f := n.Identify().Format
	if f.Write.Suits != nil {
		return f.Write.Suits(n.Source(), with.Source())
	}
	return f.Kind != media.KindSound || codedAlike(n, with)
}

// whyEncoded returns a note for a file that the user may have expected to go in as it is.
func whyEncoded(n, with *tree.Node, settings format.Settings) []string {
	f := n.Identify().Format
	if n.IsPart() || with.IsPart() || f != with.Identify().Format || f.Everyday || settings.Recode(f) || suits(n, with) {
		return nil
	}
	return []string{"it is encoded like the original, as the game may not take it otherwise; --raw puts it in as it is"}
}

// codedAlike is false where an editor has saved a sound in the game's format, but not in its codec.
func codedAlike(a, b *tree.Node) bool {
	then, _ := a.Describe()
	now, _ := b.Describe()
	differs := func(fact string) bool { return then.Facts[fact] != now.Facts[fact] }
	return !slices.ContainsFunc([]string{"codec", "rate", "channels"}, differs)
}

func editsFor(file, asset, with *tree.Node, im importer.Importer) ([]format.Edit, error) {
	parts, err := file.Parts(file.Source())
	var name string
	if asset.IsPart() {
		name = asset.Name()
	}
	switch i := slices.IndexFunc(parts, func(p format.Part) bool { return p.Name == name || len(parts) == 1 }); {
	case i >= 0:
		return []format.Edit{im.LikePart(im.Given(i, with), parts[i])}, nil
	case file.Identify().Format.Targets != nil:
		return []format.Edit{im.Given(format.WholeFile, with)}, nil
	case len(parts) == 0:
		return nil, fault.Join(err, fault.Unsupported("it has no part to replace"))
	}
	return nil, fmt.Errorf("it has %d parts; name one, such as %s/%s", len(parts), file.Path(), parts[0].Name)
}

package trowel

import (
	"cmp"
	"context"
	"io"
	"runtime"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/po"
	"github.com/trowel/trowel/internal/translate"
)

// A String is a text in a program or in an unknown file, and its translation.
type String struct {
	// Path is that of its file or section, slash-separated, from the file or folder on disk that holds it.
	Path   string `json:"path"`
	Offset int64  `json:"offset"`
	Text   string `json:"text"`
	// Room is the number of bytes that a translation may take.
	Room int `json:"room"`
	// Padded says that no zero ends it, so that a shorter translation is filled up with spaces.
	Padded bool `json:"padded"`
	// Signed says that its program has a signature of its own, which an edit breaks.
	Signed bool `json:"signed"`
	// UsedBy names the functions of a program that refer to it, as a Listing does.
	UsedBy []string `json:"used_by"`
	// Translation is "" for a string that stays as it is.
	Translation string `json:"translation"`
	// Fuzzy marks a translation that needs work, and Obsolete one whose text is no longer there. Neither is written back.
	Fuzzy    bool `json:"fuzzy"`
	Obsolete bool `json:"obsolete"`
	// Comments are the translator's.
	Comments []string `json:"comments"`
	// Line is that of the translation in a catalogue that was read, and otherwise 0.
	Line int `json:"-"`
}

// A Catalogue is the strings of a game. Fill in their translations, and give it to Edits.Translate.
type Catalogue struct {
	// Name is what messages call it, such as the path of its file.
	Name string
	// Game names the source that it was made from.
	Game string
	// Charset is the character set in which the strings were read: "ascii", or a value of the option "charset".
	Charset string
	Strings []String

	head po.File
}

// StringsOptions are those of FindStrings.
type StringsOptions struct {
	// Include and Exclude hold globs, as those of BatchOptions do.
	Include, Exclude []string
	// Workers is how many files are searched at once, or 0 for one on each core.
	Workers int
	// Earlier is a catalogue whose translations, comments and character set are kept.
	Earlier Catalogue
}

// FoundStrings is what FindStrings found.
type FoundStrings struct {
	Catalogue
	Warnings []string
	// Errs has an error for each file that could not be searched whole.
	Errs []error
}

// FindStrings finds the text in the programs and the unknown files at or below a node, through all containers.
// A file that is named itself is searched whatever its format. The option "charset" names the character set; without it, that is ASCII.
func FindStrings(ctx context.Context, n *Node, options StringsOptions) (*FoundStrings, error) {
	filter, err := newFilter(options.Include, options.Exclude)
	if err != nil {
		return nil, err
	}
	found, err := translate.Find(ctx, n.node, translate.Options{
		Filter:  filter,
		Workers: cmp.Or(options.Workers, runtime.GOMAXPROCS(0)),
		Earlier: options.Earlier.internal(),
	})
	if err != nil {
		return nil, err
	}
	return &FoundStrings{publicCatalogue(found.Catalogue), found.Warnings, found.Errs}, nil
}

// ReadCatalogue reads a PO file that WritePO wrote, as any editor saves it.
func ReadCatalogue(file *Node) (Catalogue, error) {
	if file.node.IsFolder() {
		return Catalogue{}, file.node.Fail(fault.Unsupported("it is a folder, and a catalogue is a PO file"))
	}
	data, err := file.node.Source().Bytes()
	if err != nil {
		return Catalogue{}, file.node.Fail(err)
	}
	c, err := translate.Read(file.Path(), data)
	return publicCatalogue(c), file.node.Fail(err)
}

// WritePO writes the catalogue as a PO file of GNU gettext.
func (c Catalogue) WritePO(w io.Writer) error { return c.internal().Write(w) }

// Translate returns the Edits with the translations of a catalogue written in. They are encoded in the character set that the
// source's option "charset" names, or else in the catalogue's. The error of refusals is a *Refused, with a change for each string.
//
// Each string must still be at its place. So to change a translation, give the whole catalogue again to the Edits as they were before.
func (e Edits) Translate(ctx context.Context, c Catalogue) (Edits, error) {
	source, err := e.editedSource()
	if err != nil {
		return Edits{}, err
	}
	requests, err := translate.Requests(ctx, source, c.internal())
	if err == nil {
		e.set, err = e.set.Apply(ctx, requests)
	}
	if err != nil {
		return Edits{}, publicError(err)
	}
	return e, nil
}

func (c Catalogue) internal() translate.Catalogue {
	own := translate.Catalogue{Name: c.Name, Game: c.Game, Charset: c.Charset, Head: c.head}
	for _, s := range c.Strings {
		own.Strings = append(own.Strings, translate.String(s))
	}
	return own
}

func publicCatalogue(own translate.Catalogue) Catalogue {
	c := Catalogue{Name: own.Name, Game: own.Game, Charset: own.Charset, head: own.Head}
	for _, s := range own.Strings {
		s.UsedBy, s.Comments = append([]string{}, s.UsedBy...), append([]string{}, s.Comments...) // [] in JSON, not null
		c.Strings = append(c.Strings, String(s))
	}
	return c
}

// Package importer reads the files that users have made or edited, as media for a format's encoder.
package importer

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trowel/trowel/internal/export"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/colorspace"
	"github.com/trowel/trowel/internal/interchange/mp3"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/interchange/tga"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// The suffixes of a sheet's two files.
const (
	SheetIndex = ".sheet.json"
	SheetImage = ".sheet.png"
)

// Owner is the name under which the Options are set, as a format's id is for its own.
const Owner = "import"

// The options that allow a loss on the way in.
var (
	FramesOption = format.Option{Key: "frames",
		Help:    "what becomes of frames that an edited animation lacks: they are dropped, or kept as they were",
		Default: "refuse", Choices: []string{"refuse", "drop", "keep"}, ForWriting: true}
	profileOption = format.Option{Key: "profile", Help: "what becomes of a picture's gamma or colour profile, if that is not sRGB",
		Default: "refuse", Choices: []string{"refuse", "ignore"}, ForWriting: true}
	transparencyOption = format.Option{Key: "transparency",
		Help:    "what becomes of transparency that an editor has flattened: it is dropped, or the background is cleared again",
		Default: "refuse", Choices: []string{"refuse", "drop", "keep"}, ForWriting: true}
	LinksOption = format.Option{Key: "links", Help: "what becomes of a link to a folder, and of anything else that is no plain file",
		Default: "refuse", Choices: []string{"refuse", "skip"}, ForWriting: true}

	Options = []format.Option{FramesOption, profileOption, transparencyOption, LinksOption}
)

// An Importer reads files under the settings of one job.
type Importer struct{ Settings format.Settings }

// Option returns the value of one of the Options.
func (im Importer) Option(o format.Option) string {
	value, _ := im.Settings.Value(Owner, o) // a value that it does not take is meant for a format's option of that name
	return value
}

// Children lists a folder of the user's, of which nothing may be passed over unasked.
func (im Importer) Children(folder *tree.Node) ([]*tree.Node, error) {
	children, err := folder.Children()
	leftOut := slices.DeleteFunc(slices.Clone(folder.LeftOut()), IsClutter)
	if len(leftOut) > 0 && im.Option(LinksOption) == "refuse" {
		err = fault.Join(err, fault.Unsupported("%s would be left out, as Trowel takes only plain files and folders, and links to files; "+
			"put the real thing in its place, or --set links=skip leaves it out", strings.Join(leftOut, ", ")))
	}
	return children, folder.Fail(err)
}

func hasEnding(n *tree.Node, ending string) bool {
	return strings.HasSuffix(strings.ToLower(n.Name()), ending)
}

// decode decodes one of the user's files by its content. A folder is a picture, with a frame for each file in it.
// The warnings go to src, which is one of n's.
func (im Importer) decode(n *tree.Node, src *format.Source) (m media.Media, err error) {
	defer func() {
		if err != nil {
			m, err = nil, fmt.Errorf("%s: %w", n.Name(), err)
		}
	}()
	defer fault.Guard(&err)
	switch identity := n.Identify(); {
	case n.IsFolder():
		return im.folder(n)
	case identity.Err != nil || n.Err() != nil:
		return nil, fault.Join(identity.Err, n.Err())
	case isModel(src) && !identity.Chosen && !n.IsPart():
		return Model(src)
	case identity.Chosen || n.IsPart() || identity.Score == format.Certain && identity.Format.Parts != nil:
		return im.part(n, src)
	case src.HasEnding(".mp3"):
		return importWhole(src, func(data []byte, _ *fault.PixelBudget) (*media.Sound, error) { return mp3.Read(data, src.Limits()) })
	case src.HasEnding(".tga"): // for the reason why it was not identified
		return importWhole(src, tga.Read)
	case hasEnding(n, SheetIndex):
		return im.sheet(src, nil)
	case identity.Format != nil && identity.Format.Kind == media.KindText || src.HasEnding(".txt"):
		return importText(src)
	case identity.Format != nil && identity.Format.Parts != nil:
		return im.part(n, src)
	case identity.Format != nil:
		err = fault.Unsupported("a file of the format %s cannot be imported", identity.ID())
	default:
		err = fault.Unsupported("its %d bytes are no picture, sound, model or text that Trowel knows", n.Size())
	}
	return nil, &format.UnreadableError{Err: err}
}

func importWhole[M media.Media](src *format.Source, read func([]byte, *fault.PixelBudget) (M, error)) (none M, err error) {
	data, err := src.Bytes()
	if err != nil {
		return none, err
	}
	return read(data, budgetOf(src))
}

// budgetOf is generous, as the blank frames of an animation take hardly any bytes.
func budgetOf(src *format.Source) *fault.PixelBudget {
	return src.Limits().PixelBudget(src.Size() + 64<<10)
}

func (im Importer) part(n *tree.Node, src *format.Source) (media.Media, error) {
	parts, err := n.Parts(src)
	if err != nil {
		return nil, err
	}
	if len(parts) != 1 {
		return nil, fault.Unsupported("it has %d parts; name one of them, as `trowel ls` shows it", len(parts))
	}
	if parts[0].Kind == media.KindImage {
		if err := im.checkColours(src); err != nil {
			return nil, err
		}
	}
	m, err := parts[0].Decode()
	if sound, ok := m.(*media.Sound); ok && err == nil {
		err = wav.CheckClipping(sound)
	}
	return m, err
}

// checkColours refuses a picture whose numbers would show as other colours in the game than they do in an editor.
func (im Importer) checkColours(src *format.Source) error {
	if im.Option(profileOption) == "ignore" {
		return nil
	}
	data, _ := src.Bytes() // decoding reports the error
	if what := colorspace.Foreign(data); what != "" {
		return fault.Unsupported("it has %s; convert it to sRGB in your editor, "+
			"or --set profile=ignore takes its numbers as they are", what)
	}
	return nil
}

func (im Importer) folder(n *tree.Node) (media.Media, error) {
	children, err := im.Children(n)
	if err != nil {
		return nil, err
	}
	all := new(media.Picture)
	for _, child := range children {
		if IsClutter(child.Name()) {
			continue
		}
		picture, err := im.EditOf(format.WholeFile, child).Picture()
		if err != nil {
			return nil, err
		}
		all.Frames = append(all.Frames, picture.Frames...)
	}
	if len(all.Frames) == 0 {
		return nil, fault.Unsupported("the folder has no pictures")
	}
	return all, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func importText(src *format.Source) (*media.Text, error) {
	data, err := src.Bytes()
	if err != nil {
		return nil, err
	}
	if !src.HasUTF16Mark() {
		for n, line := range bytes.Split(data, []byte("\n")) {
			if !utf8.Valid(line) {
				return nil, fault.Unsupported("line %d is not UTF-8; "+
					"save the file as UTF-8, and Trowel writes the game's character set", n+1)
			}
		}
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return &media.Text{Content: lineEnds.Replace(string(data))}, err
}

// sheet reads a sprite sheet by its index. If sheet is nil, the image is the one that the index names.
func (im Importer) sheet(index *format.Source, sheet *tree.Node) (*media.Picture, error) {
	text, err := importText(index)
	if err != nil {
		return nil, err
	}
	return export.ReadSheet(text.Content, index.Limits().PixelBudget(index.Size()+1<<20), func(name string) (image.Image, error) {
		picture, err := im.sheetImage(index, sheet, name)
		if err != nil {
			return nil, err
		}
		return picture.Frames[0].Image, nil
	})
}

func (im Importer) sheetImage(index *format.Source, sheet *tree.Node, name string) (*media.Picture, error) {
	if sheet != nil {
		return im.EditOf(format.WholeFile, sheet).Picture()
	}
	file := index.Beside(path.Base(name))
	if file == nil {
		return nil, fmt.Errorf("its image, %q, is not beside it", name)
	}
	if err := im.checkColours(file.Source()); err != nil {
		return nil, err
	}
	return importWhole(file.Source(), png.Read)
}

// EditOf returns the edit that one file stands for. The image of a sheet is a plain picture to it.
func (im Importer) EditOf(part int, n *tree.Node) format.Edit {
	stem, _, _ := strings.Cut(n.Name(), ".")
	file := EditedFile(n, true)
	return format.Edit{Part: part, Name: cmp.Or(stem, n.Name()), Files: []format.EditedFile{file},
		Import: func() (media.Media, error) {
			m, err := im.decode(n, file.Source)
			m, broken := format.Check(m)
			return m, cmp.Or(err, n.Fail(broken))
		}}
}

// EditedFile shows one of the user's files to a format.
func EditedFile(n *tree.Node, changed bool) format.EditedFile {
	file := format.EditedFile{Source: n.Source(), Changed: changed}
	if n.Overlay() == nil {
		file.HostPath = n.HostPath()
	}
	return file
}

// Given is EditOf a file that the user named. The image of a sheet goes by the index beside it.
func (im Importer) Given(part int, n *tree.Node) format.Edit {
	edit := im.EditOf(part, n)
	if hasEnding(n, SheetImage) {
		if index := n.Source().Beside(n.Name()[:len(n.Name())-len(SheetImage)] + SheetIndex); index != nil {
			edit.Import = func() (media.Media, error) { return im.sheet(index.Source(), n) }
		}
	}
	return edit
}

package rebuild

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
	"github.com/trowel/trowel/internal/interchange/mp3"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/interchange/tga"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

const (
	sheetIndex = ".sheet.json"
	sheetImage = ".sheet.png"
)

// mediaEndings are those of files that are meant to be imported, and never to go into a game as they are.
var mediaEndings = []string{".png", ".apng", ".gif", ".jpg", ".jpeg", ".bmp", ".tga", ".wav", ".flac", ".mp3", ".ogg",
	".mp4", ".avi", ".mkv", ".mov", ".webm", ".mpg", ".mpeg", ".glb", ".gltf",
	".psd", ".xcf", ".kra", ".ase", ".aseprite", ".ppm", ".pgm", ".pbm", ".heic", ".avif", ".aup3", ".aac", ".wma", ".blend", ".fbx", ".obj", ".tmj"}

func hasEnding(n *tree.Node, ending string) bool {
	return strings.HasSuffix(strings.ToLower(n.Name()), ending)
}

// importFile decodes one of the user's files by its content. A folder is a picture, with a frame for each file in it.
// The warnings go to src, which is one of n's.
func importFile(n *tree.Node, src *format.Source) (m media.Media, err error) {
	defer func() {
		if err != nil {
			m, err = nil, fmt.Errorf("%s: %w", n.Name(), err)
		}
	}()
	defer fault.Guard(&err)
	switch identity := n.Identify(); {
	case n.IsFolder():
		return importFolder(n)
	case identity.Err != nil || n.Err() != nil:
		return nil, fault.Join(identity.Err, n.Err())
	case identity.Chosen || n.IsPart() || identity.Score == format.Certain && identity.Format.Parts != nil:
		return importPart(n, src)
	case src.HasEnding(".mp3"):
		return importWhole(src, func(data []byte, _ *fault.PixelBudget) (*media.Sound, error) { return mp3.Read(data, src.Limits()) })
	case src.HasEnding(".tga"): // for the reason why it was not identified
		return importWhole(src, tga.Read)
	case hasEnding(n, sheetIndex):
		return importSheet(src, nil)
	case identity.Format != nil && identity.Format.Kind == media.KindText || src.HasEnding(".txt"):
		return importText(src)
	case identity.Format != nil && identity.Format.Parts != nil:
		return importPart(n, src)
	case identity.Format != nil:
		return nil, fault.Unsupported("a file of the format %s cannot be imported; save it as PNG, WAV or text", identity.ID())
	}
	return nil, fault.Unsupported("its %d bytes are no picture, sound or text that Trowel knows; save it as PNG, WAV or text", n.Size())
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

func importPart(n *tree.Node, src *format.Source) (media.Media, error) {
	parts, err := n.Parts(src)
	if err != nil {
		return nil, err
	}
	if len(parts) != 1 {
		return nil, fault.Unsupported("it has %d parts; name one of them, as `trowel ls` shows it", len(parts))
	}
	return parts[0].Decode()
}

func importFolder(n *tree.Node) (media.Media, error) {
	children, err := n.Children()
	all := new(media.Picture)
	for _, child := range children {
		if !isClutter(child.Name()) && err == nil {
			var picture *media.Picture
			if picture, err = editOf(format.WholeFile, child).Picture(); err == nil {
				all.Frames = append(all.Frames, picture.Frames...)
			}
		}
	}
	if err == nil && len(all.Frames) == 0 {
		err = fault.Unsupported("the folder has no pictures")
	}
	return all, err
}

// isClutter tells the files that desktops and editors leave behind.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") || isDesktopFile(name)
}

func isDesktopFile(name string) bool {
	return slices.Contains([]string{".ds_store", "thumbs.db", "desktop.ini"}, strings.ToLower(name))
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func importText(src *format.Source) (*media.Text, error) {
	data, err := src.Bytes()
	if err != nil {
		return nil, err
	}
	if !src.Has(0, "\xFF\xFE") && !src.Has(0, "\xFE\xFF") {
		for n, line := range bytes.Split(data, []byte("\n")) {
			if !utf8.Valid(line) {
				return nil, fault.Unsupported("line %d is not UTF-8; save the file as UTF-8, and Trowel writes the game's character set", n+1)
			}
		}
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return &media.Text{Content: lineEnds.Replace(string(data))}, err
}

// importSheet reads a sprite sheet by its index. If sheet is nil, the image is the one that the index names.
func importSheet(index *format.Source, sheet *tree.Node) (*media.Picture, error) {
	text, err := importText(index)
	if err != nil {
		return nil, err
	}
	return export.ReadSheet(text.Content, index.Limits().PixelBudget(index.Size()+1<<20), func(name string) (image.Image, error) {
		var picture *media.Picture
		if sheet != nil {
			picture, err = editOf(format.WholeFile, sheet).Picture()
		} else if place := index.Beside(path.Base(name)); place != nil {
			picture, err = importWhole(place.Source(), png.Read)
		} else {
			err = fmt.Errorf("its image, %q, is not beside it", name)
		}
		if err != nil {
			return nil, err
		}
		return picture.Frames[0].Image, nil
	})
}

// editOf returns the edit that one file stands for.
func editOf(part int, n *tree.Node) format.Edit {
	stem, _, _ := strings.Cut(n.Name(), ".")
	file := editedFile(n, true)
	return format.Edit{Part: part, Name: cmp.Or(stem, n.Name()), Files: []format.EditedFile{file},
		Import: func() (media.Media, error) { return importFile(n, file.Source) }}
}

func editedFile(n *tree.Node, changed bool) format.EditedFile {
	return format.EditedFile{Source: n.Source(), HostPath: n.HostPath(), Changed: changed}
}

// givenEdit is editOf a file that the user named. The image of a sheet goes by the index beside it.
func givenEdit(part int, n *tree.Node) format.Edit {
	edit := editOf(part, n)
	if hasEnding(n, sheetImage) {
		if index := n.Source().Beside(n.Name()[:len(n.Name())-len(sheetImage)] + sheetIndex); index != nil {
			edit.Import = func() (media.Media, error) { return importSheet(index.Source(), n) }
		}
	}
	return edit
}

// encodeEdits runs a format's encoder, and passes on what was noticed in reading the user's files.
func encodeEdits(w *format.Writing, f *format.Format, edits []format.Edit) error {
	err := f.Encode(w, edits)
	for _, edit := range edits {
		for _, file := range edit.Files {
			for _, warning := range file.Warnings() {
				w.Warn("%s: %s", file.Name(), warning)
			}
		}
	}
	return err
}

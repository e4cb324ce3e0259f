package format

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// WholeFile is the Part of an edit that belongs to no one part.
const WholeFile = -1

// An Edit is new content for one part of a file, or for all of it.
type Edit struct {
	// Part is an index in the list that Parts gives for the original. It is WholeFile
	// if there is no original, and may be so for a format with Targets of its own.
	Part int
	// Name is the first file's, without its endings. It suits a part of a new file.
	Name string
	// Files are what the user gave: one file, or all that one target wrote for the part, edited or not.
	Files []EditedFile
	// Import decodes the files as a picture, a sound, a text or a model. A picture comes whole and
	// with its frames as the original has them, whichever target it went through.
	Import func() (media.Media, error)
}

// An EditedFile is one of the user's files. Its Beside finds the files next to it.
type EditedFile struct {
	*Source
	// HostPath is for handing it to another program. It is "" for a file inside a container.
	HostPath string
	// Changed is false for an output that is as convert wrote it.
	Changed bool
}

// File returns the first file whose name has one of the lower-case endings, such as ".json", or nil.
func (e Edit) File(endings ...string) *EditedFile {
	for i, file := range e.Files {
		name := strings.ToLower(file.Name())
		if slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
			return &e.Files[i]
		}
	}
	return nil
}

// Picture imports a picture. Each frame's image is an *image.Paletted or an *image.NRGBA at (0, 0).
func (e Edit) Picture() (*media.Picture, error) {
	return imported[*media.Picture](e, "a picture", "PNG")
}

// Sound imports a sound, at the rate and with the channels of the user's file.
func (e Edit) Sound() (*media.Sound, error) { return imported[*media.Sound](e, "a sound", "WAV") }

// Text imports a text.
func (e Edit) Text() (*media.Text, error) {
	return imported[*media.Text](e, "a text", "plain text in UTF-8")
}

// Model imports a model from glTF or OBJ.
func (e Edit) Model() (*media.Model, error) { return imported[*media.Model](e, "a model", "GLB") }

// An UnreadableError says that Import reads no file of this kind. Only the format knows what to advise in its place.
type UnreadableError struct {
	Err     error
	advised bool // a frame's error passes through its picture's edit too
}

func (e *UnreadableError) Error() string { return e.Err.Error() }
func (e *UnreadableError) Unwrap() error { return e.Err }

func imported[M media.Media](e Edit, wanted, saveAs string) (none M, err error) {
	m, err := e.Import()
	if unreadable, ok := errors.AsType[*UnreadableError](err); ok && !unreadable.advised {
		unreadable.advised = true
		err = fmt.Errorf("%w; this takes %s, so save it as %s", err, wanted, saveAs)
	}
	if err != nil {
		return none, err
	}
	if m, ok := m.(M); ok {
		return m, nil
	}
	return none, e.Refuse(wanted)
}

// Refuse is the error for files that are not what the format takes, such as "a JSON or an OBJ file".
func (e Edit) Refuse(wanted string) error {
	return fault.Unsupported("this takes %s, and not %s; convert --editable writes a game's assets in the forms that are taken",
		wanted, e.fileName())
}

func (e Edit) fileName() string {
	if len(e.Files) == 0 {
		return e.Name
	}
	return path.Base(e.Files[0].Name())
}

// EncodeOne makes the Encode function of a format whose files hold one thing.
func EncodeOne(encode func(*Writing, Edit) error) func(*Writing, []Edit) error {
	return func(w *Writing, edits []Edit) error {
		if len(edits) > 1 {
			return fault.DoesNotFit("a file of the format %s is made from one input, and not from both %s and %s; keep only one",
				w.FormatID, edits[0].fileName(), edits[1].fileName())
		}
		return encode(w, edits[0])
	}
}

// EncodePicture makes the Encode function of a format whose files hold one picture. Several inputs become its frames.
func EncodePicture(encode func(*Writing, *media.Picture) error) func(*Writing, []Edit) error {
	return func(w *Writing, edits []Edit) error {
		all := new(media.Picture)
		for _, edit := range edits {
			picture, err := edit.Picture()
			if err != nil {
				return err
			}
			all.Frames = append(all.Frames, picture.Frames...)
			all.Regions = append(all.Regions, picture.Regions...)
		}
		return encode(w, all)
	}
}

// EditOf returns an edit of media that are already decoded.
func EditOf(part int, m media.Media) Edit {
	return Edit{Part: part, Name: "new", Import: func() (media.Media, error) { return m, nil }}
}

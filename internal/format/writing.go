package format

import (
	"bytes"
	"context"
	"io"
	"strconv"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/hostfs/spool"
	"github.com/trowel/trowel/media"
)

// A Writing is the making of one game file. It is the io.WriteSeeker that takes the bytes, which are thrown away after an error.
type Writing struct {
	io.WriteSeeker
	Context context.Context
	// Original is the file as it was, with the settings that it was converted under. It is nil for a new file.
	Original *Source
	// Name is that of the file being written, without its folder.
	Name     string
	FormatID string
	// Settings are the original's, and over them those given for this job.
	Settings Settings
	Limits   fault.Limits
	// Unsigned lets a disc come out with signatures that do not hold.
	Unsigned bool
	// Around returns the places to search for a new file's companions, such as a palette, and With the last of them. Both may be nil.
	Around, With func() []Place
	// Beside writes another file in the same folder, in place of the original's companion whose Path is old, if that is not "".
	// It is nil where a file cannot have any.
	Beside func(name, old string, write func(io.WriteSeeker) error) error
	// Extras gathers the other files that Encode needs in the game.
	Extras []Extra

	Report
}

// An Extra is a file that goes into a game with an encoded one, as new textures do with their model.
type Extra struct {
	// Path is slash-separated, and starts where the folder called Home lies, in or below which the encoded file belongs.
	// If that file lies in no such folder, the extra goes beside it.
	Path, Home string
	// Content gets the file that is there already, or nil.
	Content func(old *Source) ([]byte, error)
}

// NewWriting returns a Writing of a new file under the default limits.
func NewWriting(ctx context.Context, f *Format, out io.WriteSeeker, settings Settings) *Writing {
	return &Writing{WriteSeeker: out, Context: ctx, Name: "new", FormatID: f.ID, Settings: settings, Limits: fault.DefaultLimits()}
}

// Option returns the value of one of the format's options.
func (w *Writing) Option(o Option) string {
	value, err := w.Settings.Value(w.FormatID, o)
	if err != nil {
		w.Warn("%v; using %q", err, value)
	}
	return value
}

// IsSet reports whether an option was given, and is not merely at its default.
func (w *Writing) IsSet(o Option) bool {
	_, set := w.Settings.lookUp(w.FormatID, o)
	return set
}

// Int returns the value of a numeric option, or 0 if it has neither a value nor a default.
func (w *Writing) Int(o Option) int {
	n, _ := strconv.Atoi(w.Option(o))
	return n
}

// Bool returns the value of a Switch.
func (w *Writing) Bool(o Option) bool { return w.Option(o) == "true" }

// Surroundings returns a Source to call Find on: the original, or for a new file an empty one beside the first input.
func (w *Writing) Surroundings() *Source {
	if w.Original != nil {
		return w.Original
	}
	return FromBytes(w.Name, nil, Env{Limits: w.Limits, Settings: w.Settings, FormatID: w.FormatID, Around: w.Around, With: w.With})
}

// Put writes all of data.
func (w *Writing) Put(data []byte) error {
	_, err := w.Write(data)
	return err
}

// Keep copies a range of the original as it is.
func (w *Writing) Keep(offset, size int64) error { return w.Copy(w, w.Original, offset, size) }

// Copy is CopyRange for the Writing's job.
func (w *Writing) Copy(to io.Writer, from io.ReaderAt, offset, size int64) error {
	return CopyRange(w.Context, to, from, offset, size)
}

// CopyRange copies a range of any length in little memory, and stops when the job is cancelled.
func CopyRange(ctx context.Context, to io.Writer, from io.ReaderAt, offset, size int64) error {
	buffer := make([]byte, min(max(size, 0), 256<<10))
	for end := offset + size; offset < end; offset += int64(len(buffer)) {
		buffer = buffer[:min(int64(len(buffer)), end-offset)]
		if n, err := from.ReadAt(buffer, offset); n < len(buffer) && err != io.EOF {
			return err
		} else if n < len(buffer) {
			return fault.Damaged("the data ends at %d, before %d", offset+int64(n), end)
		}
		if _, err := to.Write(buffer); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Bytes returns all of a member, for a writer that compresses it in memory.
func (w *Writing) Bytes(m Member) ([]byte, error) {
	if err := w.Limits.CheckMemory("a member", m.Size); err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, m.Size+bytes.MinRead))
	err := m.CopyTo(data)
	return data.Bytes(), err
}

// Embedded returns the bytes that write makes of a piece of w's file, such as a file of another format inside it.
// The piece shares w's settings and report. original is the piece as it was, or nil.
func (w *Writing) Embedded(original *Source, write func(*Writing) error) ([]byte, error) {
	var out spool.Spool
	defer out.Close()
	piece := *w
	piece.WriteSeeker, piece.Original, piece.Beside = &out, original, nil
	err := write(&piece)
	w.Report, w.Extras = piece.Report, piece.Extras
	if err != nil {
		return nil, err
	}
	return io.ReadAll(out.Reader())
}

// Afresh writes media as a new file of a format, and drops the report.
func Afresh(out io.Writer, f *Format, m media.Media, settings Settings) error {
	data, err := NewWriting(context.Background(), f, nil, settings).Embedded(nil, func(w *Writing) error {
		return f.Write.Encode(w, []Edit{EditOf(WholeFile, m)})
	})
	if err == nil {
		_, err = out.Write(data)
	}
	return err
}

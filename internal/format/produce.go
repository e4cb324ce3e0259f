package format

import (
	"context"
	"io"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/spool"
	"github.com/trowel/trowel/media"
)

// NewWriting returns a Writing of a new file under the default limits.
func NewWriting(ctx context.Context, f *Format, out io.WriteSeeker, settings Settings) *Writing {
	return &Writing{WriteSeeker: out, Context: ctx, Name: "new", FormatID: f.ID, Settings: settings, Limits: fault.DefaultLimits()}
}

// Embedded returns the bytes that write makes of a piece of w's file, such as a file of another format inside it.
// The piece shares w's settings and report. original is the piece as it was, or nil.
func (w *Writing) Embedded(original *Source, write func(*Writing) error) ([]byte, error) {
	var out spool.Spool
	defer out.Close()
	piece := *w
	piece.WriteSeeker, piece.Original, piece.Beside = &out, original, nil
	err := write(&piece)
	if w.Report = piece.Report; err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(&out, 0, out.Size()))
}

// Afresh writes media as a new file of a format, and drops the report.
func Afresh(out io.Writer, f *Format, m media.Media, settings Settings) error {
	data, err := NewWriting(context.Background(), f, nil, settings).Embedded(nil, func(w *Writing) error {
		return f.Encode(w, []Edit{EditOf(WholeFile, m)})
	})
	if err == nil {
		_, err = out.Write(data)
	}
	return err
}

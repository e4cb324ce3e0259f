// Package export writes media as files that open anywhere. It knows kinds of media, and no game's format.
package export

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// A Target is an output format.
type Target struct {
	ID    string
	Title string
	Kinds []media.Kind
	// Default reports whether media of one of Kinds go here when the user names no target. It may be nil.
	Default func(media.Media) bool
	// Ready says what the machine lacks for this target. It may be nil.
	Ready   func() error
	Options []format.Option
	// Write may write nothing, for media that hold nothing for this target.
	Write func(*Job, media.Media) error
}

// Targets is the one list of them, in the order in which they are written.
var Targets = []*Target{
	pngTarget, apngTarget, gifTarget, sheetTarget,
	wavTarget, mp4Target, aviTarget,
	glbTarget, objTarget, Contact,
	txtTarget, jsonTarget,
}

// Choose returns the targets for decoded media: those of the ids that fit it, or with no ids its defaults.
func Choose(ids []string, m media.Media) (chosen []*Target) {
	for _, t := range Targets {
		if !slices.Contains(t.Kinds, m.Kind()) {
			continue
		}
		byDefault := len(ids) == 0 && t.Default != nil && t.Default(m)
		if byDefault || slices.Contains(ids, t.ID) {
			chosen = append(chosen, t)
		}
	}
	return chosen
}

// Wanted reports whether media of a kind are worth decoding for these ids.
func Wanted(ids []string, kind media.Kind) bool {
	takesKind := func(t *Target) bool { return slices.Contains(ids, t.ID) && slices.Contains(t.Kinds, kind) }
	return len(ids) == 0 || slices.ContainsFunc(Targets, takesKind)
}

// A Job is the writing of one piece of media.
type Job struct {
	Context  context.Context
	Out      format.Output
	Settings format.Settings
	Limits   fault.Limits
	// Progress, if not nil, learns how much of a long sound or movie is done, from 0 to 1.
	Progress func(done float64)
	// Warn, if not nil, learns of quirks that lose nothing.
	Warn func(format string, args ...any)

	target *Target
	damage fault.Losses
}

// Write writes m to one target. Damage does not stop it: the files are whole, and the error says what stands in.
func (j Job) Write(target *Target, m media.Media) (err error) {
	defer fault.Guard(&err)
	j.target = target
	if err = target.Write(&j, j.tolerant(m)); err != nil {
		err = fmt.Errorf("%s: %w", target.ID, err)
	}
	return fault.Join(j.damage.Err(), err)
}

// Option returns the value of one of the target's options.
func (j *Job) Option(o format.Option) (string, error) { return j.Settings.Value(j.target.ID, o) }

// file is Out.File for a writer that never seeks.
func (j *Job) file(suffix string, write func(io.Writer) error) error {
	if err := j.Context.Err(); err != nil {
		return err
	}
	return j.Out.File(suffix, func(w io.WriteSeeker) error { return write(w) })
}

func always(media.Media) bool { return true }

func (j *Job) bytes(suffix string, data []byte) error {
	return j.file(suffix, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func (j *Job) json(suffix string, value any) error {
	return j.file(suffix, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

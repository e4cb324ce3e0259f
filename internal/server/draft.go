package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/trowel/trowel"
)

// A stage is the game after some steps. One that was refused is left out, and its outcome says so.
type stage struct {
	key      string // names the steps so far
	edits    trowel.Edits
	root     *trowel.Node
	outcomes []outcome // one for each step
}

// An outcome is what a step changed, or why it was refused.
type outcome struct {
	changes []trowel.Change
	refusal error
}

// A draft is the stage after a whole list of steps.
type draft struct {
	stage
	// recent holds the last stages on the way, from which a list that differs only near its end goes on.
	recent []stage
}

const (
	// Each stage holds the listings of the folders that it changes, so only some are kept.
	maxRecent  = 32
	maxDrafts  = 16
	draftBytes = 1 << 20
	// minBatch is the fewest steps that are made in one call. Fewer are made one by one, so that an undo redoes little.
	minBatch = 16
)

func (s *Server) unedited() *draft {
	return &draft{stage: stage{edits: trowel.NewEdits(s.root), root: s.root}}
}

// draftOf returns the game with an uploaded list of steps.
func (s *Server) draftOf(ctx context.Context, id string) (*draft, error) {
	if id == "" {
		return s.unedited(), nil
	}
	build := func() (*draft, int64, error) {
		steps, err := s.stepsOf(id)
		if err != nil {
			return nil, 0, err
		}
		d, err := s.replay(ctx, steps)
		return d, draftBytes, err
	}
	for {
		d, err := s.drafts.getOrMake(id, build)
		if builderLeft := errors.Is(err, context.Canceled) && ctx.Err() == nil; !builderLeft {
			return d, err
		}
	}
}

// replay makes only the steps that follow the longest start which another draft shares.
func (s *Server) replay(ctx context.Context, steps []step) (*draft, error) {
	known := make(map[string]stage)
	for _, other := range s.drafts.values() {
		for _, recent := range other.recent {
			known[recent.key] = recent
		}
	}
	d, key := s.unedited(), ""
	for _, st := range steps {
		key = keyAfter(key, st)
		if shared, found := known[key]; found {
			d.advance(shared)
		}
	}
	steps = steps[len(d.outcomes):]
	if _, err := s.uploaded(uploadsOf(steps)...); err != nil {
		return nil, err
	}
	for len(steps) > 0 {
		alike := 1
		for alike < len(steps) && steps[0].goesWith(steps[alike]) {
			alike++
		}
		if err := s.takeSteps(ctx, d, steps[:alike]); err != nil {
			return nil, err
		}
		steps = steps[alike:]
	}
	return d, nil
}

func (d *draft) advance(to stage) {
	if len(d.recent) == maxRecent {
		d.recent = slices.Delete(d.recent, 0, 1)
	}
	d.stage, d.recent = to, append(d.recent, to)
}

func keyAfter(key string, steps ...step) string {
	for _, st := range steps {
		text, _ := json.Marshal(st) // it was read from JSON
		key = digest(append(text, key...))
	}
	return key
}

// takeSteps advances a draft by steps that go with each other. Many are tried in one call, which writes their archive
// only once. If that is refused they are halved, until the refusal belongs to one step.
func (s *Server) takeSteps(ctx context.Context, d *draft, steps []step) error {
	if len(steps) == 1 || len(steps) >= minBatch {
		next, err := s.stageAfter(ctx, d.stage, steps)
		_, lacksUploads := errors.AsType[missingUploads](err)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case lacksUploads:
			return err
		case err == nil:
			d.advance(next)
			return nil
		case len(steps) == 1:
			d.advance(d.without(steps[0], err))
			return nil
		}
	}
	half := len(steps) / 2
	if err := s.takeSteps(ctx, d, steps[:half]); err != nil {
		return err
	}
	return s.takeSteps(ctx, d, steps[half:])
}

// without returns the stage after a step that was refused.
func (before stage) without(st step, refusal error) stage {
	after := before
	after.key = keyAfter(before.key, st)
	after.outcomes = slices.Concat(before.outcomes, []outcome{{refusal: refusal}})
	return after
}

// stageAfter makes all of the steps, or none.
func (s *Server) stageAfter(ctx context.Context, before stage, steps []step) (stage, error) {
	edits, err := s.apply(ctx, before, steps)
	if err != nil {
		return stage{}, err
	}
	edits = edits.On(s.root)
	root, err := edits.Open("")
	if err != nil {
		return stage{}, err
	}
	changes := newChanges(before.edits.Changes(), edits.Changes())
	for i := range changes {
		changes[i].Path = s.belowRoot(changes[i].Path)
	}
	outcomes := slices.Concat(before.outcomes, shareOut(changes, steps))
	return stage{keyAfter(before.key, steps...), edits, root, outcomes}, nil
}

func (s *Server) apply(ctx context.Context, before stage, steps []step) (trowel.Edits, error) {
	first := steps[0]
	from := first.Path
	if len(steps) > 1 {
		from = first.anchor()
	}
	at, err := s.descend(before.root, before.place(from, first.Read))
	if err != nil {
		return trowel.Edits{}, err
	}
	edits := before.edits.On(at.Node)
	if first.Action == actionTranslate {
		return edits.Translate(ctx, trowel.Catalogue{Name: "the translation", Charset: first.Charset, Strings: first.Strings})
	}
	var list []trowel.Edit
	for _, st := range steps {
		more, err := s.editsOf(st, from)
		if err != nil {
			return trowel.Edits{}, err
		}
		list = append(list, more...)
	}
	return edits.Apply(ctx, list...)
}

// place returns a place in a stage. No upload has the stage's steps, so the key stands in for the id in the caches.
func (at stage) place(path string, readings []reading) place {
	return place{path: path, readings: readings, edits: "after " + at.key}
}

// shareOut gives each step the changes of its files and of the archives that hold them. The last step gets the rest too.
func shareOut(changes []trowel.Change, steps []step) []outcome {
	owners := make(map[string][]int)
	for i, st := range steps {
		for _, path := range st.subjects() {
			for ; path != ""; path = parentOf(path) {
				owners[path] = append(owners[path], i)
			}
		}
		owners[""] = append(owners[""], i)
	}
	outcomes := make([]outcome, len(steps))
	for _, change := range changes {
		own := slices.Compact(slices.Clone(owners[change.Path]))
		if len(own) == 0 {
			own = []int{len(steps) - 1}
		}
		for _, i := range own {
			outcomes[i].changes = append(outcomes[i].changes, change)
		}
	}
	return outcomes
}

// newChanges returns those that were made or added to between two lists.
func newChanges(before, after []trowel.Change) []trowel.Change {
	type mark struct {
		path   string
		action trowel.Action
		size   int64
		from   int
	}
	markOf := func(c trowel.Change) mark { return mark{c.Path, c.Action, c.Size, len(c.From)} }
	old := make(map[mark]bool)
	for _, c := range before {
		old[markOf(c)] = true
	}
	return slices.DeleteFunc(after, func(c trowel.Change) bool { return old[markOf(c)] })
}

// outcomes tells, for each step, what it changed or why it was refused.
func (s *Server) outcomes(w http.ResponseWriter, r *request) error {
	d, err := s.draftOf(r.Context(), r.edits)
	if err != nil {
		return err
	}
	outcomes := []object{}
	for _, o := range d.outcomes {
		outcomes = append(outcomes, object{"changes": listOf(o.changes), "error": errorText(o.refusal)})
	}
	return sendJSON(w, object{"outcomes": outcomes})
}

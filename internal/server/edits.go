package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/trowel/trowel"
)

// A step is one pending edit. The page keeps the list of them, and uploads it as JSON.
type step struct {
	// Action is one of trowel's, or actionTranslate.
	Action trowel.Action `json:"action"`
	// Path is what is changed, or the folder or container that gains files.
	Path string `json:"path"`
	// Read holds the readings under which the edit was made.
	Read  []reading   `json:"read"`
	Files []namedFile `json:"files"`
	// Main names the file that the others only go with. Without it, several files replace as a folder of frames does.
	Main    string          `json:"main"`
	Raw     bool            `json:"raw"`
	Set     []string        `json:"set"`
	Charset string          `json:"charset"`
	Strings []trowel.String `json:"strings"`
}

const actionTranslate trowel.Action = "translate"

type namedFile struct {
	Name string `json:"name"`
	ID   string `json:"id"`
}

// A draft is the game after some steps. One that was refused is left out, and says so.
type draft struct {
	key     string // names the steps so far
	edits   trowel.Edits
	root    *trowel.Node
	earlier *draft
	refusal error // of the last step
	// changes are those of the last step.
	changes []trowel.Change
}

const (
	maxSteps = 5000
	// Each draft holds all earlier ones, so few need to be kept by name.
	maxDrafts  = 16
	draftBytes = 1 << 20
)

func (s *Server) stepsOf(id string) (steps []step, err error) {
	if id == "" {
		return nil, nil
	}
	text, err := s.wholeUpload(id)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &steps); err != nil {
		return nil, badRequest("edits names a JSON list of steps: %v", err)
	}
	if len(steps) > maxSteps {
		return nil, badRequest("there are %d edits, and the limit is %d; save them, and open the result", len(steps), maxSteps)
	}
	return steps, nil
}

// draftOf returns the game with an uploaded list of steps.
func (s *Server) draftOf(ctx context.Context, id string) (*draft, error) {
	if id == "" {
		return &draft{edits: trowel.NewEdits(s.root), root: s.root}, nil
	}
	return s.drafts.getOrMake(id, func() (*draft, int64, error) {
		steps, err := s.stepsOf(id)
		if err != nil {
			return nil, 0, err
		}
		d, err := s.replay(ctx, steps)
		return d, draftBytes, err
	})
}

// replay makes only the steps that follow the longest start which another draft shares.
func (s *Server) replay(ctx context.Context, steps []step) (*draft, error) {
	known := make(map[string]*draft)
	for _, d := range s.drafts.values() {
		for ; d != nil && known[d.key] == nil; d = d.earlier {
			known[d.key] = d
		}
	}
	d, _ := s.draftOf(ctx, "")
	for len(steps) > 0 && known[keyAfter(d, steps[0])] != nil {
		d, steps = known[keyAfter(d, steps[0])], steps[1:]
	}
	if _, err := s.uploaded(uploadsOf(steps)...); err != nil {
		return nil, err
	}
	for _, st := range steps {
		next := &draft{key: keyAfter(d, st), edits: d.edits, root: d.root, earlier: d}
		next.refusal = s.apply(ctx, next, st)
		if _, missing := errors.AsType[missingUploads](next.refusal); missing || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), next.refusal)
		}
		d = next
	}
	return d, nil
}

func keyAfter(d *draft, st step) string {
	text, _ := json.Marshal(st) // it was read from JSON
	return digest(append(text, d.key...))
}

func uploadsOf(steps []step) (ids []string) {
	for _, st := range steps {
		for _, file := range st.Files {
			ids = append(ids, file.ID)
		}
		for _, r := range st.Read {
			if r.Using != "" {
				ids = append(ids, r.Using)
			}
		}
	}
	return ids
}

// apply makes a step in a draft that is still like the one before it.
func (s *Server) apply(ctx context.Context, d *draft, st step) error {
	at, err := s.descend(d.root, place{path: st.Path, readings: st.Read, edits: "after " + d.earlier.key})
	if err != nil {
		return err
	}
	edits := d.edits.On(at.Node)
	if st.Action == actionTranslate {
		edits, err = edits.Translate(ctx, trowel.Catalogue{Name: "the translation", Charset: st.Charset, Strings: st.Strings})
	} else {
		var list []trowel.Edit
		if list, err = s.editsOf(st); err == nil {
			edits, err = edits.Apply(ctx, list...)
		}
	}
	if err != nil {
		return err
	}
	edits = edits.On(s.root)
	root, err := edits.Open("")
	if err == nil {
		d.edits, d.root, d.changes = edits, root, newChanges(d.edits.Changes(), edits.Changes())
	}
	return err
}

// editsOf returns what a step asks of the node at its path.
func (s *Server) editsOf(st step) (list []trowel.Edit, err error) {
	set, err := settingsOf(st.Set)
	if err != nil {
		return nil, err
	}
	if st.Action == trowel.ActionRemove {
		return []trowel.Edit{{Action: st.Action, Set: set}}, nil
	}
	if len(st.Files) == 0 {
		return nil, badRequest("the edit of %q has no files", st.Path)
	}
	folder := make(uploadFS)
	for _, file := range st.Files {
		uploads, err := s.uploaded(file.ID)
		if err != nil {
			return nil, err
		}
		if !fs.ValidPath(file.Name) || file.Name == "." || strings.Contains(file.Name, "/") || folder[file.Name] != nil {
			return nil, badRequest("%q is no name for a file of this edit", file.Name)
		}
		folder[file.Name] = uploads[0]
	}
	if st.Action != trowel.ActionAdd {
		if len(st.Files) == 1 {
			st.Main = st.Files[0].Name
		}
		with, err := s.root.Tree().OpenFS(folder, cmp.Or(st.Main, "."))
		return []trowel.Edit{{Action: st.Action, With: with, Raw: st.Raw, Set: set}}, err
	}
	for _, file := range st.Files {
		with := s.root.Tree().OpenReader(file.Name, folder[file.Name], folder[file.Name].spool.Size())
		list = append(list, trowel.Edit{Action: st.Action, Path: file.Name, With: with, Set: set})
	}
	return list, nil
}

// newChanges returns those that a step has made or added to.
func newChanges(before, after []trowel.Change) []trowel.Change {
	type mark struct {
		path   string
		action trowel.Action
		size   int64
		from   int
	}
	old := make(map[mark]bool)
	for _, c := range before {
		old[mark{c.Path, c.Action, c.Size, len(c.From)}] = true
	}
	return slices.DeleteFunc(after, func(c trowel.Change) bool { return old[mark{c.Path, c.Action, c.Size, len(c.From)}] })
}

// belowRoot turns the Path of a node into that of a place.
func (s *Server) belowRoot(path string) string {
	if path == s.root.Path() {
		return ""
	}
	return strings.TrimPrefix(path, strings.TrimSuffix(s.root.Path(), "/")+"/")
}

// outcomes tells, for each step, what it changed or why it was refused.
func (s *Server) outcomes(w http.ResponseWriter, r *request) error {
	d, err := s.draftOf(r.Context(), r.edits)
	if err != nil {
		return err
	}
	outcomes := []object{}
	for ; d.earlier != nil; d = d.earlier {
		changes := append([]trowel.Change{}, d.changes...)
		for i := range changes {
			changes[i].Path = s.belowRoot(changes[i].Path)
		}
		outcomes = append(outcomes, object{"changes": changes, "error": errorText(d.refusal)})
	}
	slices.Reverse(outcomes)
	return sendJSON(w, object{"outcomes": outcomes})
}

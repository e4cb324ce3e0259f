package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"reflect"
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

const maxSteps = 5000

// stepsOf reads an uploaded list. It takes a step at a time, so that it has not built a list of millions before it refuses.
func (s *Server) stepsOf(id string) (steps []step, err error) {
	if id == "" {
		return nil, nil
	}
	text, err := s.wholeUpload(id)
	if err != nil {
		return nil, err
	}
	list := json.NewDecoder(bytes.NewReader(text))
	if opening, _ := list.Token(); opening != json.Delim('[') || !json.Valid(text) {
		return nil, badRequest("edits names a JSON list of steps, and this upload is none")
	}
	for list.More() {
		if len(steps) == maxSteps {
			return nil, badRequest("there are too many edits, as the limit is %d; save them, and open the result", maxSteps)
		}
		var next step
		if err := list.Decode(&next); err != nil {
			return nil, badRequest("edits names a JSON list of steps: step %d: %v", len(steps)+1, err)
		}
		steps = append(steps, next)
	}
	return steps, nil
}

func uploadsOf(steps []step) (ids []string) {
	for _, st := range steps {
		for _, file := range st.Files {
			ids = append(ids, file.ID)
		}
		ids = append(ids, descriptionsOf(st.Read)...)
	}
	return ids
}

// anchor returns the deepest path that has to be opened in the step's own way. The library finds the rest from there.
func (st step) anchor() string {
	if st.Action == trowel.ActionAdd || st.Action == actionTranslate {
		return st.Path
	}
	anchor := ""
	for _, r := range st.Read {
		if !isWithin(st.Path, r.At) {
			return st.Path
		}
		if len(r.At) > len(anchor) {
			anchor = r.At
		}
	}
	return anchor
}

// goesWith reports whether the library can make both steps in one call.
func (st step) goesWith(other step) bool {
	isAlike := st.Action == other.Action && st.anchor() == other.anchor() && reflect.DeepEqual(st.Read, other.Read)
	return isAlike && st.Action != actionTranslate
}

// subjects returns the paths that the step gives new content, or takes away.
func (st step) subjects() (paths []string) {
	if st.Action != trowel.ActionAdd {
		return []string{st.Path}
	}
	for _, file := range st.Files {
		paths = append(paths, pathBelow(st.Path, file.Name))
	}
	return paths
}

// editsOf returns what a step asks of a node at or above its path.
func (s *Server) editsOf(st step, from string) (list []trowel.Edit, err error) {
	set, err := settingsOf(st.Set)
	if err != nil {
		return nil, err
	}
	path := strings.TrimPrefix(st.Path[len(from):], "/")
	if st.Action == trowel.ActionRemove {
		return []trowel.Edit{{Action: st.Action, Path: path, Set: set}}, nil
	}
	folder, err := s.filesOf(st)
	if err != nil {
		return nil, err
	}
	if st.Action == trowel.ActionAdd {
		for _, file := range st.Files {
			with := s.root.Tree().OpenReader(file.Name, folder[file.Name], folder[file.Name].spool.Size())
			list = append(list, trowel.Edit{Action: st.Action, Path: pathBelow(path, file.Name), With: with, Set: set})
		}
		return list, nil
	}
	if len(st.Files) == 1 {
		st.Main = st.Files[0].Name
	}
	with, err := s.root.Tree().OpenFS(folder, cmp.Or(st.Main, "."))
	return []trowel.Edit{{Action: st.Action, Path: path, With: with, Raw: st.Raw, Set: set}}, err
}

func (s *Server) filesOf(st step) (uploadFS, error) {
	if len(st.Files) == 0 {
		return nil, badRequest("the edit of %q has no files", st.Path)
	}
	folder := make(uploadFS)
	for _, file := range st.Files {
		uploads, err := s.uploaded(file.ID)
		if err != nil {
			return nil, err
		}
		isName := fs.ValidPath(file.Name) && file.Name != "." && !strings.Contains(file.Name, "/")
		if !isName || folder[file.Name] != nil {
			return nil, badRequest("%q is no name for a file of this edit", file.Name)
		}
		folder[file.Name] = uploads[0]
	}
	return folder, nil
}

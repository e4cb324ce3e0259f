package trowel

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/trowel/trowel/internal/edit"
	"github.com/trowel/trowel/internal/edit/workfolder"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/tree"
)

// Edits are changes to a source. They are a value: Apply gives new Edits and leaves these as they are,
// so keeping the old ones undoes it. They last until the Tree is closed, and are safe for concurrent use.
type Edits struct {
	set    edit.Set
	source *tree.Node
}

// NewEdits returns no changes to a file, a folder or a container.
func NewEdits(source *Node) Edits { return Edits{edit.New(source.node), source.node} }

// On returns the same changes with another node of the same file or folder on disk as their source.
// Further edits read that node, and each one above it, as it is read there.
// So a node that Node.As or Node.Using gave can be edited in that format.
func (e Edits) On(source *Node) Edits { return Edits{e.set, source.node} }

// FolderOptions are those of EditsIn.
type FolderOptions struct {
	// Exclude holds globs of the files in the folder that are no edits, as BatchOptions.Exclude does.
	Exclude []string
	// Besides holds paths on disk that may lie in the folder for another reason, such as an output.
	Besides []string
}

// EditsIn returns the edits in dir, a folder that Convert made of source. Each edited output is encoded like its
// original. A file that could be an edit and belongs to no asset is refused. The error of refusals is a *Refused.
func EditsIn(ctx context.Context, source, dir *Node, options FolderOptions) (Edits, error) {
	filter, err := newFilter(nil, options.Exclude)
	if err != nil {
		return Edits{}, err
	}
	set, err := workfolder.Edits(ctx, source.node, dir.node, workfolder.Options{Exclude: filter, Besides: options.Besides})
	return Edits{set, source.node}, publicError(err)
}

// An Action is what an Edit or a Change does.
type Action string

// The actions.
const (
	// ActionReplace gives a file or a part new content. A picture, sound, text or model is encoded like the
	// original, and a file of the original's own format goes in as it is. But that too is encoded if the game
	// may not take it so, as with a sound in another codec, or if an option such as depth or codec asks for a change.
	ActionReplace = Action(edit.Replace)
	// ActionAdd puts in a new file as it is, or a folder with all that it holds. Folders above it are made.
	ActionAdd = Action(edit.Add)
	// ActionRemove leaves out a file, or a folder with all that it holds.
	ActionRemove = Action(edit.Remove)
)

// An Edit asks for one change.
type Edit struct {
	Action Action
	// Path is slash-separated, from the source down, and runs through containers. "" is the source itself.
	Path string
	// With is the new content, which ActionRemove has no use for.
	With *Node
	// Raw has ActionReplace put in the bytes as they are, whatever they hold.
	Raw bool
	// Set holds options for this edit, on top of those of the source.
	Set map[string]string
}

// Apply returns the Edits with more changes, made in order. If any is refused, none is made, and the error is a *Refused.
func (e Edits) Apply(ctx context.Context, edits ...Edit) (Edits, error) {
	// Edits that do not bear on each other are made together, so that each archive is written once.
	var batch []edit.Request
	var paths pathSet
	for _, next := range edits {
		requests, err := e.requests(next)
		if len(batch) > 0 && (err != nil || slices.ContainsFunc(requests, paths.overlaps)) {
			if e.set, err = e.set.Apply(ctx, batch); err != nil {
				return Edits{}, publicError(err)
			}
			batch, paths = nil, pathSet{}
			requests, err = e.requests(next)
		}
		if err != nil {
			return Edits{}, err
		}
		batch = append(batch, requests...)
		for _, request := range requests {
			paths.add(request)
		}
	}
	set, err := e.set.Apply(ctx, batch)
	return Edits{set, e.source}, publicError(err)
}

// A pathSet holds the folded paths of a batch's files, and those of what lies above them.
type pathSet struct{ files, above map[string]bool }

func (p *pathSet) add(request edit.Request) {
	if p.files == nil {
		p.files, p.above = make(map[string]bool), make(map[string]bool)
	}
	file := names.Fold(request.Path())
	p.files[file] = true
	for ; file != path.Dir(file); file = path.Dir(file) {
		p.above[path.Dir(file)] = true
	}
}

func (p *pathSet) overlaps(request edit.Request) bool {
	file := names.Fold(request.Path())
	found := p.above[file]
	for ; !found && file != path.Dir(file); file = path.Dir(file) {
		found = p.files[file]
	}
	return found || p.files[file]
}

func (e Edits) requests(next Edit) ([]edit.Request, error) {
	if err := checkSettings(e.source.Tree().Config().Formats, next.Set); err != nil {
		return nil, err
	}
	if next.With == nil && next.Action != ActionRemove {
		return nil, badOption("the edit of %q has no new content", next.Path)
	}
	settings := format.Settings{}
	maps.Copy(settings, e.source.Settings())
	maps.Copy(settings, next.Set)
	source, err := e.editedSource()
	if err != nil {
		return nil, err
	}
	if next.Action == ActionAdd {
		return edit.Adding(source, next.Path, next.With.node, settings), nil
	}
	file, err := source.Resolve(next.Path)
	switch {
	case err != nil:
		return nil, err
	case next.Action == ActionRemove:
		return []edit.Request{edit.Removing(file, settings)}, nil
	case next.Action == ActionReplace:
		return []edit.Request{edit.Replacing(file, next.With.node, next.Raw, settings)}, nil
	}
	return nil, badOption("there is no action %q", next.Action)
}

// editedSource follows the source's own path in the tree with edits, and reads each step as it was read then.
func (e Edits) editedSource() (*tree.Node, error) { return e.edited(e.source) }

func (e Edits) edited(original *tree.Node) (*tree.Node, error) {
	edited := e.set.Root()
	if original.Parent() != nil {
		above, err := e.edited(original.Parent())
		if err != nil {
			return nil, err
		}
		if edited, err = above.Resolve(original.Name()); err != nil {
			return nil, err
		}
	}
	if edited.View().Equal(original.View()) {
		return edited, nil
	}
	return edited.With(original.View()), nil
}

// Open returns a file, folder or part as the edits change it, by its slash-separated path from the source down.
// It is a Node like any other. Reading the own bytes of an edited disc image writes it to a temporary file first.
// Those of a cue sheet, a CHD or a zip stay the original's, as they come out as several files.
func (e Edits) Open(path string) (*Node, error) {
	source, err := e.editedSource()
	if err != nil {
		return nil, err
	}
	return wrap(source.Resolve(path))
}

// Stored returns a disc that Edits.Open gave as it is without the edits of its members, and any other file as it is.
// Its size, facts and parts come at once, where those of the edited disc take writing all of it.
func (n *Node) Stored() *Node {
	if n.IsFolder() {
		return n
	}
	return &Node{n.node.Base()}
}

// Changes lists what the edits have changed so far, an archive after what it holds. A disc is listed once it is saved.
func (e Edits) Changes() []Change { return publicChanges(e.set.Changes()) }

// Save writes the file or folder that holds the source to out, with the edits. The output appears whole or not at all.
//
// A folder comes out as a folder, and so does a zip or 7z, unless it holds one disc and out is named like a file.
// A cue sheet or a CHD comes out as a cue sheet with its tracks. What a disc cannot hold is refused only now.
//
// If out ends in .xdelta or .vcdiff, it is a patch for the one file that holds the edits, which needs no temporary copy of a disc.
func (e Edits) Save(ctx context.Context, out string, options WriteOptions) (*Written, error) {
	output, err := options.output(out)
	if err != nil {
		return nil, err
	}
	return written(e.set.Save(ctx, output, e.source.Settings()))
}

// Refused is the error of edits that cannot be made. errors.Is finds the kind of each.
type Refused struct {
	// Changes has each of them, with its Err.
	Changes []Change
}

func (r *Refused) Error() string { return fault.Join(r.Unwrap()...).Error() }

// Unwrap returns the error of each change.
func (r *Refused) Unwrap() (errs []error) {
	for _, change := range r.Changes {
		errs = append(errs, change.Err)
	}
	return errs
}

func publicError(err error) error {
	if refused, ok := errors.AsType[edit.Refusals](err); ok {
		return &Refused{publicChanges(refused)}
	}
	return err
}

package convert

import (
	"cmp"
	"io"
	"path"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/trowel/trowel/internal/export"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/render"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// contactSheet draws the models of an archive, or of a folder that the user named. Archives inside get sheets of their own.
func (c *converter) contactSheet(it *item) {
	innerFolder := it.node.IsFolder() && !it.input
	if !slices.Contains(c.targets, export.Contact.ID) || !it.node.IsContainer() || innerFolder {
		return
	}
	r := &rendering{ctx: c.ctx, node: it.node, stem: it.stem,
		put: func(made Made, write func(io.WriteSeeker) error) error { return c.write(it, made, write) }}
	drawn, err := r.contactSheet(c.Workers, func(below string) bool {
		return c.Filter.Includes(belowInput(path.Join(it.path, below)))
	})
	it.fail(err)
	if len(it.asset.Outputs) == 0 {
		return
	}
	for below, warnings := range drawn {
		c.onSheets.Store(path.Join(it.path, below), warnings)
	}
	it.asset.Status, it.asset.Recipe = Converted, ""
}

// creditSheet gives a model that is on its container's sheet the status and the warnings of a converted file.
func (c *converter) creditSheet(it *item) {
	warnings, drawn := c.onSheets.LoadAndDelete(it.path)
	if !drawn {
		return
	}
	if it.asset.Status == Identified {
		it.asset.Status = Converted
	}
	for _, warning := range warnings.([]string) {
		it.warnOnce(warning)
	}
}

// A sitter is a model that waits for its picture.
type sitter struct {
	node *tree.Node
	path string // below the container
	src  *format.Source
	part format.Part
}

// contactSheet returns the warnings of each model that it drew, by its path.
func (r *rendering) contactSheet(workers int, wanted func(path string) bool) (drawn map[string][]string, err error) {
	drawn = make(map[string][]string)
	job := export.Job{Context: r.ctx, Settings: r.node.Settings(), Out: output{r, export.Contact.ID, "", media.KindImage}}
	var losses fault.Losses
	for page, models := range slices.Collect(slices.Chunk(sitters(r.node, "", wanted), export.TilesPerSheet)) {
		tiles, lost := make([]render.Tile, len(models)), make([]error, len(models))
		var group errgroup.Group
		group.SetLimit(cmp.Or(workers, runtime.GOMAXPROCS(0)))
		for i, s := range models {
			group.Go(func() error {
				tiles[i], lost[i] = s.tile(job)
				return nil
			})
		}
		group.Wait()
		losses.Add(fault.Join(lost...))
		if err := job.WriteContact(page, tiles); err != nil {
			return drawn, err
		}
		for i, s := range models {
			if tiles[i].Picture != nil {
				drawn[s.path] = s.src.Warnings()
			}
		}
	}
	return drawn, losses.Err()
}

// sitters finds the models in a container and its folders. What cannot be listed is reported where the run meets it.
func sitters(n *tree.Node, at string, wanted func(string) bool) (found []sitter) {
	children, _ := n.Children()
	for _, child := range children {
		below := path.Join(at, child.Name())
		if child.IsFolder() {
			found = append(found, sitters(child, below, wanted)...)
		} else if f := child.Identify().Format; f != nil && f.Kind == media.KindModel && wanted(below) {
			src := child.Source()
			parts, _ := child.Parts(src)
			for _, part := range parts {
				if part.Kind == media.KindModel {
					found = append(found, sitter{child, below, src, part})
				}
			}
		}
	}
	return found
}

func (s sitter) tile(job export.Job) (tile render.Tile, err error) {
	defer func() { err = s.node.Fail(err) }()
	defer fault.Guard(&err)
	tile = render.Tile{Name: path.Join(s.node.Name(), s.part.Name), Label: cmp.Or(s.part.Label, s.node.Label())}
	if job.Context.Err() != nil {
		return tile, nil
	}
	m, err := s.part.Decode()
	if model, ok := m.(*media.Model); ok {
		var unfit error
		job.Warn = s.src.Warn
		tile.Picture, unfit = job.Thumbnail(model)
		err = fault.Join(err, unfit)
	}
	return tile, err
}

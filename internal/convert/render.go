package convert

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/trowel/trowel/internal/export"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/hostfs/spool"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// A rendering decodes one file and writes it to its targets, wherever put takes them.
type rendering struct {
	ctx       context.Context
	node      *tree.Node
	targets   []string // none for the defaults
	stem      *stem
	put       func(Made, func(io.WriteSeeker) error) error
	progress  func(done float64)
	allowance *allowance

	forEditing bool
	warnings   []string
	covered    map[string]bool
	standalone bool // no other file played a part
	anonymous  bool // nor did its name

	losses fault.Losses
	weight int64
	linked bool
}

func (r *rendering) run() (err error) {
	defer fault.Guard(&err)
	f, src := r.node.Identify().Format, r.node.Source()
	r.forEditing = slices.Contains(r.targets, Editable)
	if r.forEditing {
		r.targets = editableTargets(r.node, src)
	}
	targets := r.targets
	if f.Everyday && (len(targets) == 0 || slices.Contains(targets, f.ID)) {
		r.copy(missingEnding(f, src))
		targets = slices.DeleteFunc(slices.Clone(targets), func(id string) bool { return id == f.ID })
	}
	if !f.Everyday || len(targets) > 0 {
		r.writeParts(src, targets)
	}
	for _, own := range f.Targets {
		wanted := slices.Contains(r.targets, own.ID) || len(r.targets) == 0 && own.Default
		if wanted && !r.node.IsPart() && !r.stopped() {
			r.losses.Add(own.Write(src, output{r, own.ID, "", kindOf(r.node)}))
		}
	}
	usedName, usedOthers := src.Used()
	r.warnings = src.Warnings()
	r.standalone = !usedOthers
	r.anonymous = r.standalone && !usedName && !r.linked
	return fault.Join(r.ctx.Err(), r.losses.Err())
}

// copy writes the file's own bytes.
func (r *rendering) copy(suffix string) {
	r.losses.Add(r.put(Made{Target: Copied, Kind: kindOf(r.node), Suffix: suffix}, copyBytes(r.ctx, r.node)))
}

// missingEnding returns what a copy's name must gain for other programs to open it.
func missingEnding(f *format.Format, src *format.Source) string {
	if f.OpensAs == nil || src.HasEnding(f.OpensAs(src)...) {
		return ""
	}
	return f.OpensAs(src)[0]
}

func (r *rendering) stopped() bool { return r.ctx.Err() != nil || hostfs.Hopeless(r.losses.Err()) }

func (r *rendering) writeParts(src *format.Source, targets []string) {
	parts, err := r.node.Parts(src)
	r.losses.Add(err)
	r.covered = covers(parts)
	for i, part := range parts {
		if r.stopped() {
			return
		}
		if !export.Wanted(targets, part.Kind) || r.forEditing && part.ReadOnly {
			continue
		}
		if !r.afford(0) {
			return
		}
		m, err := part.Decode()
		if unread, ok := errors.AsType[*format.CharsetError](err); ok {
			src.Warn("it is copied byte for byte, as %v", unread)
			r.copy(".txt")
			continue
		}
		r.lose(part, err)
		if m == nil {
			continue
		}
		weight := int64(format.Weight(m))
		r.weight += weight
		if !r.afford(weight) {
			return
		}
		job := export.Job{Context: r.ctx, Settings: r.node.Settings(), Limits: src.Limits(), Warn: src.Warn,
			Progress: func(done float64) { r.progress((float64(i) + done) / float64(len(parts))) }}
		if len(targets) == 0 && part.Kind == media.KindMovie {
			export.ExplainMovieDefault(src.Warn)
		}
		for _, target := range export.Choose(targets, m) {
			job.Out = output{r, target.ID, part.Name, part.Kind}
			r.lose(part, job.Write(target, m))
		}
	}
}

func (r *rendering) afford(weight int64) bool {
	err := r.allowance.take(weight)
	r.losses.Add(err)
	return err == nil
}

func (r *rendering) lose(part format.Part, err error) {
	if err != nil && part.Name != "" {
		err = fmt.Errorf("%s: %w", part.Name, err)
	}
	r.losses.Add(err)
}

func covers(parts []format.Part) map[string]bool {
	covered := make(map[string]bool)
	for _, part := range parts {
		for _, name := range part.Covers {
			covered[names.InTree(name)] = true
		}
	}
	return covered
}

// coveredMembers is for a file that did not need decoding.
func coveredMembers(n *tree.Node) map[string]bool {
	if !n.IsContainer() {
		return nil
	}
	parts, _ := n.Parts(n.Source())
	return covers(parts)
}

// output is where one target writes one part.
type output struct {
	r            *rendering
	target, part string
	kind         media.Kind
}

func (o output) File(suffix string, write func(io.WriteSeeker) error) error {
	return o.r.put(Made{Target: o.target, Part: o.part, Kind: o.kind, Suffix: suffix}, write)
}

func (o output) Link(suffix string) string {
	o.r.linked = true
	return o.r.stem.child(o.part).link(suffix)
}

// Export converts one file without its members, and passes each output to put under the name that Convert would give it.
func Export(
	ctx context.Context, n *tree.Node, targets []string, put func(name string, content *io.SectionReader) error,
) (warnings []string, err error) {
	if n.Identify().Format == nil {
		return nil, fault.Join(n.Identify().Err, fault.Unsupported("its format is unknown"))
	}
	r := &rendering{ctx: ctx, node: n, allowance: newAllowance(n), targets: targets, progress: func(float64) {}}
	r.stem = &stem{in: newFolder(""), name: n.Name()}
	r.put = func(made Made, write func(io.WriteSeeker) error) error {
		return spool.Through(write, func(content *io.SectionReader) error {
			return put(r.stem.child(made.Part).file(made.Suffix), content)
		})
	}
	err = r.run()
	if slices.Contains(targets, export.Contact.ID) {
		drawn, lost := r.contactSheet(0, func(string) bool { return true })
		err = fault.Join(err, lost)
		for _, model := range slices.Sorted(maps.Keys(drawn)) {
			for _, warning := range drawn[model] {
				r.warnings = append(r.warnings, model+": "+warning)
			}
		}
	}
	return r.warnings, fault.Join(n.Err(), n.Damage(), err)
}

package trowel

import (
	"context"

	"github.com/trowel/trowel/internal/convert"
	"github.com/trowel/trowel/internal/tree"
)

// BatchOptions are those that Convert and Extract share.
type BatchOptions struct {
	// Include and Exclude hold globs, which match a run of names in a path in any letter case:
	// "*.cel" matches at any depth, and "Art" all below that folder.
	Include, Exclude []string
	// Workers is how many files are worked on at once, at most 1024, or 0 for one on each core. It does not change the result.
	Workers int
	// Force replaces existing files with other content. Without it, only Trowel's own unedited outputs are.
	Force bool
	// Dedupe writes only the first of several files with the same content. The others get StatusDuplicate, and
	// are recorded in the manifest, which Extract then writes as manifest.json unless it is given another path.
	Dedupe bool
	// ByType sorts the outputs into the folders audio, images, video, models and data, each with the usual paths below it.
	ByType bool
	// Progress, if not nil, learns how much is done, from 0 to 1, and of which file. Calls do not overlap.
	Progress func(done float64, path string)
	// Each, if not nil, gets every file met, in stored order, while the batch runs. Calls do not overlap.
	// The report then keeps only the failed ones, so that memory does not grow with the number of files.
	Each func(Asset)
}

// ConvertOptions are those of Convert.
type ConvertOptions struct {
	BatchOptions
	// To holds target ids. Each asset goes to every one that fits it, or with none to its defaults.
	To []string
	// Editable picks, for each asset, the target that Rebuild can write back, and leaves out an asset that has none.
	// To must then be empty.
	Editable bool
	// NoDig leaves unknown files and programs alone. Otherwise what Node.Dig finds in them is converted too.
	NoDig bool
}

// ExtractOptions are those of Extract.
type ExtractOptions struct {
	BatchOptions
	// Recursive opens the members that are merely containers, in place of writing them.
	Recursive bool
	// Manifest is the path of a manifest to write, or "" for none.
	Manifest string
}

// Status sums up what became of a file. Later releases may add values.
type Status string

// The statuses.
const (
	StatusConverted  = Status(convert.Converted)  // Convert made outputs of it
	StatusFound      = Status(convert.Found)      // digging found it, and Convert made outputs of it
	StatusExtracted  = Status(convert.Extracted)  // Extract wrote its bytes
	StatusOpened     = Status(convert.Opened)     // a container, whose members follow
	StatusIdentified = Status(convert.Identified) // of a known format, with nothing for the targets
	StatusUnknown    = Status(convert.Unknown)    // no format fits
	StatusClaimed    = Status(convert.Claimed)    // a piece of another file, as a track is of its cue sheet
	StatusDuplicate  = Status(convert.Duplicate)  // not written, as the outputs of an earlier file stand for it
	StatusFailed     = Status(convert.Failed)     // wholly or in part
)

// An Asset is one file that a batch met.
type Asset struct {
	Path     string   `json:"path"`   // from the input's own name down
	Format   string   `json:"format"` // as Node.Format gives it
	Status   Status   `json:"status"`
	Outputs  []string `json:"outputs"` // slash-separated, below the output folder, in frame order
	Warnings []string `json:"warnings"`
	// DuplicateOf is the Path of the file whose Outputs a duplicate shares.
	DuplicateOf string `json:"duplicate_of,omitempty"`
	// UpToDate says that an earlier run had made the outputs.
	UpToDate bool `json:"up_to_date,omitempty"`
	// Err says what was lost, without the path. It is nil unless Status is StatusFailed.
	Err error `json:"-"`
}

// A Report lists every file that a batch met, in stored order, unless BatchOptions.Each took them.
type Report struct{ Assets []Asset }

// Failed returns the assets of which something was lost.
func (r *Report) Failed() (failed []Asset) {
	for _, asset := range r.Assets {
		if asset.Err != nil {
			failed = append(failed, asset)
		}
	}
	return failed
}

// Convert writes every asset, at every depth of the inputs, into dir, with a manifest.json.
//
// A damaged file costs only itself, and is in the report's Failed. The error says why the whole run
// could not start or stopped early, such as a full disk; the report, which is never nil, then holds what was finished.
// A second run into the same folder skips the files whose outputs are up to date.
func Convert(ctx context.Context, inputs []*Node, dir string, options ConvertOptions) (*Report, error) {
	report := new(Report)
	shared, err := options.internal(report)
	if err != nil {
		return report, err
	}
	targets, err := checkTargets(options.To)
	if err != nil {
		return report, err
	}
	if options.Editable && len(targets) > 0 {
		return report, badOption("the editable targets cannot be combined with others; convert twice into the same folder")
	} else if options.Editable {
		targets = []string{convert.Editable}
	}
	own := convert.ConvertOptions{Options: shared, Targets: targets, NoDig: options.NoDig, Build: build()}
	return report, convert.Convert(ctx, unwrap(inputs), dir, own)
}

// Extract writes the members of the inputs into dir, as they are. It reports as Convert does.
func Extract(ctx context.Context, inputs []*Node, dir string, options ExtractOptions) (*Report, error) {
	report := new(Report)
	shared, err := options.internal(report)
	if err != nil {
		return report, err
	}
	own := convert.ExtractOptions{Options: shared, Recursive: options.Recursive, Manifest: options.Manifest}
	return report, convert.Extract(ctx, unwrap(inputs), dir, own)
}

func (o BatchOptions) internal(report *Report) (convert.Options, error) {
	if o.Workers < 0 || o.Workers > 1024 {
		return convert.Options{}, badOption("the number of workers is from 1 to 1024, not %d", o.Workers)
	}
	filter, err := newFilter(o.Include, o.Exclude)
	if err != nil {
		return convert.Options{}, err
	}
	record := func(a *convert.Asset) {
		asset := Asset{Path: a.Path, Format: a.Format, Status: Status(a.Status), Outputs: a.Outputs, Warnings: a.Warnings,
			DuplicateOf: a.DuplicateOf, UpToDate: a.UpToDate, Err: a.Err}
		if o.Each != nil {
			o.Each(asset)
		}
		if o.Each == nil || asset.Err != nil {
			report.Assets = append(report.Assets, asset)
		}
	}
	return convert.Options{
		Filter: filter, Workers: o.Workers, Force: o.Force, Dedupe: o.Dedupe, ByType: o.ByType,
		Progress: o.Progress, Record: record,
	}, nil
}

func unwrap(nodes []*Node) []*tree.Node {
	inner := make([]*tree.Node, len(nodes))
	for i, n := range nodes {
		inner[i] = n.node
	}
	return inner
}

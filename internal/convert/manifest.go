package convert

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// ManifestName is the manifest's name in the output folder.
const ManifestName = "manifest.json"

const manifestVersion = 1

// A Manifest records a run. Users keep these files, so a key never changes its meaning.
type Manifest struct {
	Version int
	Assets  []*Asset
	// Earlier holds the outputs of earlier runs that are still in the folder and that this run did not make.
	Earlier []*Asset
}

// Status sums up what became of a file.
type Status string

// The statuses.
const (
	Converted  Status = "converted"
	Found      Status = "found" // like Converted, of what digging found
	Extracted  Status = "extracted"
	Opened     Status = "opened"     // a container, whose members follow
	Identified Status = "identified" // of a known format, with nothing for the targets
	Unknown    Status = "unknown"
	Claimed    Status = "claimed"   // a piece of another file
	Duplicate  Status = "duplicate" // not written, as the outputs of an earlier file stand for it
	Failed     Status = "failed"    // wholly or in part
)

// An Asset is one file that a run met.
type Asset struct {
	Path     string   `json:"path"` // from the input's own name down
	Format   string   `json:"format"`
	Status   Status   `json:"status"`
	Outputs  []string `json:"outputs"`
	Warnings []string `json:"warnings"`
	Error    string   `json:"error"`

	// Source is a hash of where the input lay. Manifests of the first release have none.
	Source    string `json:"source,omitempty"`
	Size      int64  `json:"size"`
	Label     string `json:"label,omitempty"`
	StoredAs  string `json:"stored_name_hex,omitempty"` // the name's bytes, where Path had to change them
	ClaimedBy string `json:"claimed_by,omitempty"`
	// DuplicateOf is the Path of the file whose Outputs this one shares.
	DuplicateOf string `json:"duplicate_of,omitempty"`
	// Find says where digging found the file and how it is read, so that rebuilding need not dig.
	Find json.RawMessage `json:"find,omitempty"`
	// Guess says which members a container was guessed to have, so that rebuilding need not guess again.
	Guess []json.RawMessage `json:"guess,omitempty"`

	Hash     string          `json:"hash,omitempty"`
	Forced   bool            `json:"forced,omitempty"` // the format was named, not identified
	Settings format.Settings `json:"settings,omitempty"`
	// Recipe is a hash of all else that the outputs depend on. It is empty if they also depend on other files.
	Recipe string `json:"recipe,omitempty"`
	Made   []Made `json:"made,omitempty"` // one for each of Outputs

	Err error `json:"-"`
	// UpToDate says that an earlier run had done the work.
	UpToDate bool `json:"-"`
}

// Input returns the name with which the Path starts.
func (a *Asset) Input() string {
	input, _, _ := strings.Cut(a.Path, "/")
	return input
}

// work is equal for two assets that are the same bytes, converted in the same way.
func (a *Asset) work() string { return a.Hash + " " + a.Format + " " + a.Recipe }

// snapshot returns a copy that other workers may read while the asset's record is being completed.
func (a *Asset) snapshot() *Asset {
	copied := *a
	copied.Warnings = slices.Clone(a.Warnings)
	return &copied
}

// Made says how an output came about, and what it held.
type Made struct {
	Target string     `json:"target"`
	Part   string     `json:"part,omitempty"`
	Kind   media.Kind `json:"kind,omitempty"` // of the part or file that it shows
	Suffix string     `json:"suffix"`
	Hash   string     `json:"hash"`
}

// Copied is the Target of an output that holds the file's own bytes.
const Copied = "copy"

// All returns the assets of this run and of earlier ones.
func (m *Manifest) All() []*Asset { return slices.Concat(m.Assets, m.Earlier) }

// Frame returns the number of an output that is one frame of several, or -1.
func (m Made) Frame() int {
	digits, inFolder := strings.CutPrefix(strings.TrimSuffix(m.Suffix, ".png"), "/")
	if n, err := strconv.Atoi(digits); err == nil && inFolder && m.Target == "png" {
		return n
	}
	return -1
}

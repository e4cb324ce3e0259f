package trowel

import (
	"context"

	"github.com/trowel/trowel/internal/verify"
)

// A Verification is what Verify found in one disc, archive or mod.
type Verification struct {
	Path   string `json:"path"`
	Format string `json:"format"`
	// Verdict is "wrong" if any finding is. It is "unchecked" if the file has no checks, if some of it could not be read,
	// or if the list of known discs lacks it. Otherwise it is "good", and the findings say how much that covers.
	Verdict string `json:"verdict"`
	// Name is the disc's in the list of known discs, or "".
	Name     string    `json:"name,omitempty"`
	Findings []Finding `json:"findings"`
}

// A Finding is one thing that was checked, or could not be.
type Finding struct {
	// Verdict is "good", "wrong", "warning" or "unchecked".
	Verdict string `json:"verdict"`
	// Check is "length", "sectors", "hashes", "members", "copies", "boot", "list" or "mod". Later releases may add more.
	Check string `json:"check"`
	Text  string `json:"text"`
	// Files are the slash-separated paths, below that of the Verification, in which the fault may lie.
	Files []string `json:"files"`
}

// A DiscList holds the hashes of known dumps. It is safe for concurrent use, and outlives the Tree.
type DiscList struct{ list *verify.List }

// ReadDiscList reads Redump or Logiqx lists. Of a folder or an archive it takes the files that end in .dat or .xml.
func ReadDiscList(files ...*Node) (*DiscList, error) {
	list, err := verify.ReadList(unwrap(files))
	if err != nil {
		return nil, err
	}
	return &DiscList{list}, nil
}

// VerifyOptions are those of Verify.
type VerifyOptions struct {
	// Include and Exclude hold globs that pick the discs and archives of a folder. Each of those is checked whole.
	Include, Exclude []string
	// List, if not nil, names each disc by the hashes of its tracks.
	List *DiscList
	// OnVerification, if not nil, gets each result as soon as it is there. Its error ends the work.
	OnVerification func(Verification) error
}

// Verified is the outcome of Verify.
type Verified struct {
	// Verifications are in stored order. A disc in a zip follows that of the zip.
	Verifications []Verification
	// PassedOver counts the files of a folder that are no discs, archives or parts of a mod.
	PassedOver int
}

// Verify reads all of a disc, an archive or a mod, or of those in a folder, and makes every check that their formats allow.
// What is wrong with them is no error.
func Verify(ctx context.Context, n *Node, options VerifyOptions) (*Verified, error) {
	filter, err := newFilter(options.Include, options.Exclude)
	if err != nil {
		return nil, err
	}
	verified := new(Verified)
	own := verify.Options{Filter: filter, Tell: func(report verify.Report) error {
		v := Verification{report.Path, report.Format, string(report.Verdict), Printable(report.Name), []Finding{}}
		for _, f := range report.Findings {
			finding := Finding{string(f.Verdict), f.Check, Printable(f.Text), []string{}}
			for _, file := range f.Files {
				finding.Files = append(finding.Files, Printable(file))
			}
			v.Findings = append(v.Findings, finding)
		}
		verified.Verifications = append(verified.Verifications, v)
		if options.OnVerification != nil {
			return options.OnVerification(v)
		}
		return nil
	}}
	if options.List != nil {
		own.List = options.List.list
	}
	verified.PassedOver, err = verify.Run(ctx, n.node, own)
	return verified, err
}

package described

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// noteUnknown takes in bytes that the description does not understand, and that an edit might leave stale.
func noteUnknown(r *run, c call) (starlark.Value, error) {
	const mostNamed = 8
	var what string
	if err := c.unpack("what", &what); err != nil {
		return nil, err
	}
	if r.unknown == nil {
		r.unknownAt = r.line()
	}
	what = fmt.Sprintf("%.200s", what)
	if len(r.unknown) < mostNamed && !slices.Contains(r.unknown, what) {
		r.unknown = append(r.unknown, what)
	}
	return starlark.None, nil
}

// checkUnderstood refuses to write a file with unknown bytes, unless the user lets them stay.
func (r *run) checkUnderstood(w *format.Writing) error {
	if r.unknown == nil {
		return nil
	}
	what := strings.Join(r.unknown, ", and ")
	if w.Option(format.UnknownOption) == "keep" {
		w.Warn("%s stay as they are, though they may be a checksum or a size", names.Printable(what))
		return nil
	}
	return r.unknownAt.mark(fault.DoesNotFit("%s are not understood, and may be a checksum or a size that must change too; "+
		"work them out in a description, or give --set unknown=keep to leave them as they are", what))
}

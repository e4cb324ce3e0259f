package workfolder

import (
	"cmp"
	"errors"
	"io"
	"path"
)

// An unreadable is a file of the source that gives an error for its bytes. That is no sign of another source,
// as convert records what it could salvage of a damaged member.
type unreadable struct{ error }

func (u unreadable) Unwrap() error { return u.error }

func isUnreadable(err error) bool {
	_, is := errors.AsType[unreadable](err)
	return is
}

// firstUnreadable returns the error of the outermost file on the way to this one that cannot be opened, or nil.
func (o *origin) firstUnreadable(file string) (outermost error) {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		n := o.nodes[file]
		if n == nil || n.IsFolder() || n.IsPart() {
			continue
		}
		_, err := io.ReadAll(io.LimitReader(n.Reader(), 1))
		if err = cmp.Or(n.Err(), err); err != nil {
			outermost = unreadable{n.Fail(err)}
		}
	}
	return outermost
}

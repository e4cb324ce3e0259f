package trowel

import (
	"github.com/trowel/trowel/internal/hostfs/names"
)

// Printable escapes, as %XX, what would drive a terminal: control characters, direction overrides and bytes that are not UTF-8.
func Printable(text string) string { return names.Printable(text) }

// FoldName returns the form in which names that differ only in letter case or in Unicode form are equal.
func FoldName(name string) string { return names.Fold(name) }

// FileName returns a form of a name that Linux, macOS and Windows can all create.
func FileName(name string) string { return names.OnHost(name) }

// FileNames hands out the names in one folder, as Convert and Extract do. The zero value is an empty folder.
type FileNames struct{ taken names.Set }

// Take returns the FileName of a name, with a number such as "~2" if it would collide with an earlier one on any host.
func (f *FileNames) Take(name string) string {
	f.taken.IgnoreCase = true
	return f.taken.Take(names.OnHost(name))
}

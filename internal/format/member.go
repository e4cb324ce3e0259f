package format

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"time"
)

// A Member is a file or a folder inside a container.
type Member struct {
	// Path is the member's folders and then its name, decoded as far as possible but not made safe.
	Path []string
	// RawName is the last name as stored, where that differs from the last of Path.
	RawName string
	// Alias, if not nil, holds a second name for each of Path, under which a manifest or a user may ask for it.
	Alias   []string
	Folder  bool
	Size    int64
	ModTime time.Time
	Label   string // what people call it, such as a unit's name
	Format  string // the id of its format, for a member with no magic number
	// Rules are settings for writing that the game needs of this member. The user's own overrule them.
	Rules Settings
	// Find, for what digging found, is the record from which Format.Recall makes the member again.
	Find json.RawMessage
	// Slow marks bytes that are unpacked again on every read, so that a reader of many passes copies them first.
	Slow bool
	// Open gives the bytes, and may be called again later. If the result is an io.Closer, it gets closed.
	Open func() (io.ReaderAt, error)
	// Err says that the member is incomplete. Size and Open then cover what is left, if anything.
	Err error
	// Salvage, if not nil, writes as much of a damaged member as can be unpacked, right or wrong. See tree.Node.Salvaged.
	Salvage func(io.Writer) error
	// Damage, if not nil, says that the container keeps checksums. Bytes that fail them are read all the same.
	Damage Damage
	// Sequel, if not nil, gives bytes that belong to the member and lie beyond its stated size.
	Sequel func() []byte
}

// Damage reports the checksums that have failed so far in a range of bytes. It reads nothing itself.
type Damage func(offset, size int64) error

// In is d(offset, size), and nil for a nil Damage.
func (d Damage) In(offset, size int64) error {
	if d == nil {
		return nil
	}
	return d(offset, size)
}

// from returns the Damage of the bytes from an offset on.
func (d Damage) from(start int64) Damage {
	if d == nil {
		return nil
	}
	return func(offset, size int64) error { return d(start+offset, size) }
}

// MemberOf returns a member that holds data, at a slash-separated path.
func MemberOf(path string, data []byte) Member {
	return Member{Path: strings.Split(path, "/"), Size: int64(len(data)), Open: func() (io.ReaderAt, error) {
		return bytes.NewReader(data), nil
	}}
}

// SlashPath returns the member's folders and name as one path.
func (m Member) SlashPath() string { return strings.Join(m.Path, "/") }

// CopyTo writes all of the member's bytes, or fails.
func (m Member) CopyTo(w io.Writer) error {
	if m.Err != nil || m.Size == 0 {
		return m.Err
	}
	data, err := m.Open()
	if err != nil {
		return err
	}
	if closer, ok := data.(io.Closer); ok {
		defer closer.Close()
	}
	if err := CopyExactly(w, io.NewSectionReader(data, 0, m.Size), m.Size); err != nil {
		return err
	}
	return m.Damage.In(0, m.Size)
}

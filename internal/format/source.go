package format

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// HeadSize is how much of a file's start Head holds.
const HeadSize = 4096

// A Source is a file as a format sees it: bytes, a name, the user's settings and the files around it.
// It is made anew for each job, whose warnings it gathers. Its methods are safe for concurrent use.
type Source struct {
	data io.ReaderAt
	size int64
	name string
	head func() ([]byte, error)
	env  Env
	log  *log
}

// Env is what a Source knows beyond its bytes. The zero value is a lone file under the default limits.
type Env struct {
	Limits   fault.Limits
	Settings Settings
	FormatID string // the format whose settings apply
	// Chosen says that the user or a container named the format, so that it is no guess.
	Chosen bool
	// Around returns the folders to search for companions, the file's own first.
	Around func() []Place
	// With returns the last of Around: the paths that the user added to the search.
	With func() []Place
	// OnRelease takes a function to call when the file goes out of use.
	OnRelease func(func())
	// Trace receives the fields that the Source's readers read.
	Trace *binio.Field
	// Damage and Sequel are those of the file as a Member.
	Damage Damage
	Sequel func() []byte
}

// NewSource reads size bytes of data. start holds the first bytes, or all of them, if the caller has them.
func NewSource(name string, data io.ReaderAt, size int64, start []byte, env Env) *Source {
	if env.Limits == (fault.Limits{}) {
		env.Limits = fault.DefaultLimits()
	}
	return &Source{data: data, size: size, name: name, env: env, log: new(log), head: sync.OnceValues(func() ([]byte, error) {
		want := min(size, HeadSize)
		if int64(len(start)) >= want {
			return start, nil
		}
		head := make([]byte, want)
		if err := binio.ReadFull(data, head, 0); err != nil {
			return nil, err
		}
		return head, nil
	})}
}

// FromBytes returns a Source of data in memory.
func FromBytes(name string, data []byte, env Env) *Source {
	return NewSource(name, bytes.NewReader(data), int64(len(data)), data, env)
}

// View returns a Source of other bytes that stand for this file, such as a disc without its
// sector headers. It shares the settings, the surroundings and the warnings.
func (s *Source) View(data io.ReaderAt, size int64) *Source {
	return s.CheckedView(data, size, nil)
}

// CheckedView is View of bytes that have checksums. Its Stored members inherit them.
func (s *Source) CheckedView(data io.ReaderAt, size int64, damage Damage) *Source {
	return s.view(data, size, s.env.Trace.Apart(data, size), damage)
}

// Damage reports the checksums that have failed in what has been read of a range.
func (s *Source) Damage(offset, size int64) error { return s.env.Damage.In(offset, size) }

// Sequel returns the bytes that belong to the file and lie beyond its stated size, if its container knows of any.
func (s *Source) Sequel() []byte {
	s.log.usedOthers.Store(true)
	if s.env.Sequel == nil {
		return nil
	}
	return s.env.Sequel()
}

func (s *Source) view(data io.ReaderAt, size int64, trace *binio.Field, damage Damage) *Source {
	env := s.env
	env.Trace, env.Damage, env.Sequel = trace, damage, nil
	view := NewSource(s.name, data, size, nil, env)
	view.log = s.log
	return view
}

// Slice is View of a range of this file, such as a file of another format embedded in it.
func (s *Source) Slice(offset, size int64) *Source {
	size = max(min(size, s.size-offset), 0)
	return s.view(io.NewSectionReader(s.data, offset, size), size, s.env.Trace.From(offset), s.env.Damage.from(offset))
}

// Size returns the length in bytes.
func (s *Source) Size() int64 { return s.size }

// ReadAt implements io.ReaderAt.
func (s *Source) ReadAt(p []byte, at int64) (int, error) {
	return io.NewSectionReader(s.data, 0, s.size).ReadAt(p, at)
}

// Readable returns the error that keeps the start of the file from being read.
func (s *Source) Readable() error {
	_, err := s.head()
	return err
}

// Head returns the first HeadSize bytes, or all of a shorter file. All probes share one read.
func (s *Source) Head() []byte {
	head, _ := s.head()
	return head[:min(len(head), HeadSize)]
}

// Has reports whether magic stands at an offset within the head.
func (s *Source) Has(at int, magic string) bool {
	head := s.Head()
	return at+len(magic) <= len(head) && string(head[at:at+len(magic)]) == magic
}

// BigEndian returns a new reader of the whole file.
func (s *Source) BigEndian() *binio.Reader { return s.reader(binio.BigEndian) }

// LittleEndian returns a new reader of the whole file.
func (s *Source) LittleEndian() *binio.Reader { return s.reader(binio.LittleEndian) }

func (s *Source) reader(order binio.Order) *binio.Reader {
	head, _ := s.head()
	return binio.NewReader(s.data, s.size, head, order).Trace(s.env.Trace)
}

// Bytes returns the whole file, for formats that are small by nature. The caller must not change it.
func (s *Source) Bytes() ([]byte, error) {
	if err := s.env.Limits.CheckMemory("the file", s.size); err != nil {
		return nil, err
	}
	r := s.BigEndian().Trace(nil)
	return r.Bytes("content", s.size), r.Err()
}

// Limits returns the limits in force.
func (s *Source) Limits() fault.Limits { return s.env.Limits }

// PixelBudget returns a new budget for the frames that this file decodes to.
func (s *Source) PixelBudget() *fault.PixelBudget { return s.env.Limits.PixelBudget(s.size) }

// Chosen reports whether the user or a container named the format.
func (s *Source) Chosen() bool { return s.env.Chosen }

// OnRelease has free called whenever the file goes out of use, to drop a cache or a temporary file.
// The members may still be opened afterwards, so what free drops must come back on demand.
func (s *Source) OnRelease(free func()) {
	if s.env.OnRelease != nil {
		s.env.OnRelease(free)
	}
}

// Name returns the file's name, without its folder.
func (s *Source) Name() string {
	s.log.usedName.Store(true)
	return s.name
}

// HasEnding reports whether the name ends in one of the lower-case endings, in any case.
func (s *Source) HasEnding(endings ...string) bool {
	own := path.Ext(s.Name())
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.EqualFold(ending, own) })
}

// Stem returns the name without its ending.
func (s *Source) Stem() string { return strings.TrimSuffix(s.Name(), path.Ext(s.name)) }

// Traced reports whether the fields that get read are recorded, as they are for inspect.
func (s *Source) Traced() bool { return s.env.Trace != nil }

// Explain names, for inspect, a range that is read without a Reader, or only later.
func (s *Source) Explain(name string, offset, size int64) {
	if s.Traced() && offset >= 0 {
		s.env.Trace.Add(name, offset, max(min(size, s.size-offset), 0))
	}
}

// Stored returns the member that lies unpacked at an offset. If the file ends too soon,
// the member holds what is left and its Err says so.
func (s *Source) Stored(path []string, offset, size int64) Member {
	held := max(min(size, s.size-offset), 0)
	if s.Traced() {
		s.Explain("member "+strings.Join(path, "/"), offset, held)
	}
	member := Member{Path: path, Size: held, Damage: s.env.Damage.from(offset), Open: func() (io.ReaderAt, error) {
		return io.NewSectionReader(s.data, offset, held), nil
	}}
	if held < size {
		member.Err = fault.DamagedAt("content", offset, "only %d of its %d bytes are there, as its container ends at %d",
			held, size, s.size)
	}
	return member
}

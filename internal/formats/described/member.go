package described

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// An item is what members and parts have in common.
type item struct {
	name string
	data *span
	line line // that gave it
}

type member struct {
	item
	codec    *codec // nil if it is stored
	size     amount // unpacked
	checksum amount
	formatID string
	err      error
}

func giveMember(r *run, c call) (starlark.Value, error) {
	m := new(member)
	var packing codec
	err := c.unpack("data", &m.data, "name??", (*memberLabel)(&m.name), "codec??", &packing,
		"size??", &m.size, "crc32??", &m.checksum, "format?", &m.formatID)
	if err == nil {
		err = fault.Join(packing.checkSize(m.size), r.admit(), r.spend(int64(len(m.name))))
	}
	if err != nil {
		return nil, err
	}
	if strings.Trim(m.name, `/\`) == "" {
		m.name = numberedMember(len(r.members))
	}
	m.line, m.err = r.line(), m.data.missing("content")
	if packing.open != nil {
		m.codec = new(packing)
	}
	switch {
	case m.codec == nil && m.size.given && m.size.value != m.data.length():
		return nil, fault.Damaged("a member of %d bytes has the size %d, and no codec", m.data.length(), m.size.value)
	case m.codec != nil && !m.size.given && m.err == nil:
		m.size.value, m.err = m.codec.measure(m.data, r.src.Limits().Unpacked(r.src.Size())-r.measured)
		r.measured += m.size.value
		if errors.Is(m.err, fault.ErrLimit) {
			return nil, m.err
		}
		r.work(stepsPerItem * slotSize)
		m.err = m.at(m.err)
	}
	r.members = append(r.members, m)
	return starlark.None, nil
}

// at says where the data lies that an error is about.
func (i *item) at(err error) error {
	if _, named := errors.AsType[fieldError](err); err == nil || named {
		return err
	}
	return fieldError{fmt.Errorf("%w (in the data at offset %d%s)", err, i.data.start.value, i.data.suffix())}
}

func (m *member) listed() format.Member {
	path := strings.FieldsFunc(m.name, func(r rune) bool { return r == '/' || r == '\\' })
	start := min(m.data.start.value, m.data.src.Size())
	listed := m.data.src.Stored(path, start, max(m.data.limit-m.data.start.value, 0))
	listed.Format, listed.Err = m.formatID, m.line.mark(m.err)
	if m.codec != nil && m.err != nil {
		listed.Size = 0
	} else if m.codec != nil {
		listed.Size = m.size.value
	}
	if m.err == nil && (m.codec != nil || m.checksum.given) {
		listed.Open = func() (io.ReaderAt, error) {
			data, err := m.open()
			return data, m.line.mark(m.at(err))
		}
	}
	return listed
}

// open unpacks the member and checks its sum.
func (m *member) open() (io.ReaderAt, error) {
	stored := m.data.content()
	stream, size := io.Reader(io.NewSectionReader(stored, 0, stored.Size())), stored.Size()
	if m.codec != nil {
		var err error
		if stream, err = m.codec.open(stored, m.size.value); err != nil {
			return nil, err
		}
		size = m.size.value
	}
	sum := crc32.NewIEEE()
	data, err := format.Unpack(io.TeeReader(stream, sum), size)
	if err == nil && m.checksum.given && sum.Sum32() != uint32(m.checksum.value) {
		data.(io.Closer).Close()
		return nil, fault.Damaged("its CRC-32 is %08x, not the stated %08x", sum.Sum32(), uint32(m.checksum.value))
	}
	return data, err
}

func (d *description) writeMembers(w *format.Writing, replaced map[int]format.Member) error {
	if len(replaced) == 0 {
		return w.Keep(0, w.Original.Size())
	}
	p, err := d.startRepack(w)
	if err != nil {
		return err
	}
	for i, m := range p.members {
		if with, isReplaced := replaced[i]; isReplaced {
			if err := p.replaceMember(m, with); err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
		}
	}
	return p.write()
}

func (p *repack) replaceMember(m *member, with format.Member) error {
	c := &change{item: &m.item, span: m.data, content: with, unpacked: with}
	if m.codec != nil {
		if m.codec.pack == nil {
			return fault.Unsupported("Trowel cannot pack with the codec %s", m.codec.name)
		}
		data, err := p.w.Bytes(with)
		if err != nil {
			return err
		}
		c.content = format.MemberOf("", m.codec.pack(data))
	}
	if m.checksum.given {
		sum := crc32.NewIEEE()
		if err := with.CopyTo(sum); err != nil {
			return err
		}
		c.demands = append(c.demands, demand{"its CRC-32", m.checksum, int64(sum.Sum32())})
	}
	if m.size.given {
		c.demands = append(c.demands, demand{"its unpacked size", m.size, with.Size})
	}
	return p.add(c)
}

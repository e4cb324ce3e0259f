package described

import (
	"fmt"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/media"
)

// A part is a picture, a sound, a text or a table. A table has no data.
type part struct {
	item
	kind    media.Kind
	palette *span     // may be nil
	counted sync.Once // its pixels
	decode  func() (media.Media, error)
	// encode returns the changes that an edit comes to. It is nil for a table.
	encode func(*repack, format.Edit) ([]*change, error)
}

func (r *run) give(p *part) (starlark.Value, error) {
	if err := fault.Join(r.admit(), r.spend(int64(len(p.name)))); err != nil {
		return nil, err
	}
	p.line, r.parts = r.line(), append(r.parts, p)
	for name, s := range map[string]*span{string(p.kind): p.data, "palette": p.palette} {
		if s != nil && s.src.Traced() {
			s.src.Explain(strings.TrimSpace(name+" "+p.name), s.start.value, s.length())
		}
	}
	return starlark.None, nil
}

func (p *part) listed() format.Part {
	if p.data == nil {
		return format.Part{Name: p.name, Kind: p.kind, Decode: p.decode}
	}
	return format.Part{Name: p.name, Kind: p.kind, Stored: p.data.src.Size(), Decode: func() (media.Media, error) {
		m, err := p.decode()
		if missing := p.missing(); missing != nil {
			err = missing
		}
		return m, p.line.mark(p.at(err))
	}}
}

func (p *part) missing() error {
	if err := p.data.missing(string(p.kind)); err != nil || p.palette == nil {
		return err
	}
	return p.palette.missing("palette")
}

// admitFrame refuses a picture that is too large, alone or together with the others that its file has given.
func (p *part) admitFrame(width, height int) error {
	src := p.data.src
	if err := src.PixelBudget().Take(width, height); err != nil {
		return err
	}
	p.counted.Do(func() { p.data.pixels.Add(int64(width) * int64(height)) })
	const free = 16 << 10
	if most := (src.Size() + free) * src.Limits().Expansion; p.data.pixels.Load() > most {
		return fault.OverLimit("its pictures add up to more than %d pixels, the most that its size allows", most)
	}
	return nil
}

func (p *part) changeOf(s *span, content []byte, demands ...demand) *change {
	return &change{item: &p.item, span: s, content: format.MemberOf("", content), demands: demands}
}

func (d *description) writeParts(w *format.Writing, edits []format.Edit) error {
	if w.Original == nil {
		return fault.Unsupported("a description can change a file, but not make a new one")
	}
	p, err := d.startRepack(w)
	if err != nil {
		return err
	}
	for _, edit := range edits {
		if edit.Part < 0 || edit.Part >= len(p.parts) {
			return fault.Unsupported("the file has %d parts; name the one to replace", len(p.parts))
		}
		edited := p.parts[edit.Part]
		if edited.name == "" && len(p.parts) > 1 {
			edited.name = numberedPart(edit.Part)
		}
		if err := p.replacePart(edited, edit); err != nil && edited.name != "" {
			return fmt.Errorf("%s: %w", edited.name, err)
		} else if err != nil {
			return err
		}
	}
	return p.write()
}

func (p *repack) replacePart(edited *part, edit format.Edit) error {
	if edited.encode == nil {
		return fault.Unsupported("a description's tables cannot be written back")
	} else if err := edited.missing(); err != nil {
		return edited.line.mark(err)
	}
	changes, err := edited.encode(p, edit)
	for _, c := range changes {
		err = fault.Join(err, p.add(c))
	}
	return err
}

// charsetOption has no default, as each text has its own.
var charsetOption = text.Charset("")

func giveText(r *run, c call) (starlark.Value, error) {
	p := &part{kind: media.KindText}
	set := charset("utf-8")
	if err := c.unpack("data", &p.data, "charset?", &set, "name??", (*label)(&p.name)); err != nil {
		return nil, err
	}
	option := text.Charset(string(set))
	p.decode = format.NewPart("", func() (*media.Text, error) { return text.Read(p.data.content(), option) }).Decode
	p.encode = func(to *repack, edit format.Edit) ([]*change, error) {
		data, err := to.w.Embedded(p.data.content(), func(w *format.Writing) error { return text.Write(w, edit, option) })
		c := p.changeOf(p.data, data)
		if p.data.isFixed() { // the zeros that fill its field are no part of it, but the last one ends it
			if body := strings.TrimRight(string(data), "\x00"); len(body) < len(data) {
				c = p.changeOf(p.data, data[:len(body)+1])
			}
		}
		return []*change{c}, err
	}
	return r.give(p)
}

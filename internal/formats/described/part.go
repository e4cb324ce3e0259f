package described

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/internal/mediaops/fit"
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

func giveSound(r *run, c call) (starlark.Value, error) {
	p := &part{kind: media.KindSound}
	var rate, loopStart, loopEnd amount
	name, channels := "u8", constant(1)
	err := c.unpack("data", &p.data, "rate", &rate, "codec?", &name, "channels?", &channels,
		"loop_start??", &loopStart, "loop_end??", &loopEnd, "name??", (*label)(&p.name))
	if err != nil {
		return nil, err
	}
	stored, known := audio.Named(name)
	switch {
	case !known:
		var names []string
		for _, codec := range audio.Codecs {
			names = append(names, codec.Name)
		}
		return nil, noSuch("codec", name, names)
	case rate.value < 1 || rate.value > audio.MaxRate || channels.value < 1 || channels.value > audio.MaxChannels:
		return nil, fault.Damaged("a sound of %d channels at %d Hz", channels.value, rate.value)
	}
	looped := loopStart.given || loopEnd.given
	p.decode = func() (media.Media, error) {
		data := p.data.content()
		sound := stored.Sound(data, int(rate.value), int(channels.value), audio.Span{Size: data.Size()})
		loop := media.Loop{Start: loopStart.value, End: sound.Length}
		if loopEnd.given {
			loop.End = loopEnd.value
		}
		if looped && (loop.Start < 0 || loop.End > sound.Length) {
			return sound, fault.Damaged("its loop from %d to %d lies outside its %d frames", loop.Start, loop.End, sound.Length)
		} else if looped && loop.Start < loop.End {
			sound.Loops = []media.Loop{loop}
		}
		return sound, nil
	}
	p.encode = func(to *repack, edit format.Edit) ([]*change, error) {
		sound, err := edit.Sound()
		if err == nil {
			sound, err = fit.Sound(to.w, sound, int(rate.value), int(channels.value))
		}
		if err != nil {
			return nil, err
		}
		if err := checkCues(to.w, sound, loopStart, loopEnd); err != nil {
			return nil, err
		}
		data, err := stored.Encode(to.w, sound)
		return []*change{p.changeOf(p.data, data, loopDemands(sound, loopStart, loopEnd)...)}, err
	}
	return r.give(p)
}

// checkCues refuses loops and markers for which the description has no fields, unless the user lets them go.
func checkCues(w *format.Writing, sound *media.Sound, start, end amount) error {
	loops := sound.Loops
	switch {
	case len(sound.Markers) > 0:
		return w.LoseCue("a marker", "a description's sound has none")
	case len(loops) == 0:
		return nil
	case !start.given && !end.given:
		return w.LoseCue("a loop", "the description gives the sound none")
	case len(loops) > 1:
		return w.LoseCue("a further loop", "a description's sound has only one")
	case !start.given && loops[0].Start != 0:
		return w.LoseCue("the loop's start", "the description gives no loop_start")
	case !end.given && loops[0].End != sound.Length:
		return w.LoseCue("the loop's end", "the description gives no loop_end")
	}
	return nil
}

// loopDemands stores the sound's loop. Without one, the old loop stays as far as the sound is long enough.
func loopDemands(sound *media.Sound, start, end amount) (demands []demand) {
	loop := media.Loop{Start: min(start.value, sound.Length), End: min(end.value, sound.Length)}
	if len(sound.Loops) > 0 {
		loop = sound.Loops[0]
	}
	if start.given {
		demands = append(demands, demand{"the start of its loop", start, loop.Start})
	}
	if end.given {
		demands = append(demands, demand{"the end of its loop", end, loop.End})
	}
	return demands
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

func giveTable(r *run, c call) (starlark.Value, error) {
	p := &part{kind: media.KindTable}
	var columns oneOrMore
	var rows *starlark.List
	if err := c.unpack("columns", &columns, "rows", &rows, "name??", (*label)(&p.name)); err != nil {
		return nil, err
	}
	if err := r.spend(times(int64(rows.Len()+1), int64(len(columns))*slotSize)); err != nil {
		return nil, err
	}
	table := &media.Table{Columns: columns}
	for row := range rows.Elements() {
		values, ok := row.(starlark.Indexable)
		if _, isText := row.(starlark.String); !ok || isText || values.Len() != len(columns) {
			return nil, fmt.Errorf("row %d is not a list of %d values, one for each column", len(table.Rows), len(columns))
		}
		cells := make([]any, len(columns))
		for i := range cells {
			var err error
			if cells[i], err = cellOf(values.Index(i)); err != nil {
				return nil, fmt.Errorf("row %d: %w", len(table.Rows), err)
			} else if err := r.spend(2 * sizeOf(values.Index(i))); err != nil {
				return nil, err
			}
		}
		table.Rows = append(table.Rows, cells)
	}
	p.decode = func() (media.Media, error) { return table, nil }
	return r.give(p)
}

// cellOf returns a value as tables and facts hold it.
func cellOf(v starlark.Value) (any, error) {
	switch v := bare(v).(type) {
	case starlark.NoneType:
		return nil, nil
	case starlark.Bool:
		return bool(v), nil
	case starlark.String:
		return strings.ToValidUTF8(string(v), "\uFFFD"), nil
	case starlark.Bytes:
		return fmt.Sprintf("%x", string(v)), nil
	case starlark.Float:
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return v.String(), nil
		}
		return float64(v), nil
	case starlark.Int:
		if n, fits := v.Int64(); fits {
			return n, nil
		}
		return v.String(), nil
	}
	return nil, errors.New("got " + v.Type() + ", want a number, a string, bytes, a bool or None")
}

package server

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"io"
	"net/http"
	"strings"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/media"
)

const (
	maxTextBytes = 8 << 20
	maxTableRows = 100_000
)

func (s *Server) media(w http.ResponseWriter, r *request) error {
	d, err := s.decode(r)
	if err != nil {
		return err
	}
	answer := object{"kind": media.KindOther}
	switch m := d.media.(type) {
	case *media.Picture:
		answer = describePicture(m)
	case *media.Sound:
		answer = describeSound(m)
	case *media.Movie:
		answer = describeMovie(m)
	case *media.Text:
		answer = describeText(m)
	case *media.Table:
		answer = describeTable(m)
	}
	if d.media != nil {
		answer["kind"] = d.media.Kind()
	}
	answer["error"], answer["warnings"] = errorText(d.err), listOf(d.warnings)
	return sendJSON(w, answer)
}

func describeText(t *media.Text) object {
	start := func(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], "") }
	answer := object{"text": start(t.Content), "truncated": max(len(t.Content), len(t.Source)) > maxTextBytes}
	if t.Source != "" {
		answer["source"] = start(t.Source)
	}
	return answer
}

func describePicture(p *media.Picture) object {
	frames, regions, palettes := []object{}, []object{}, []string{}
	known := make(map[string]int)
	for _, f := range p.Frames {
		frame := describeArea(f.Image.Bounds().Add(f.Offset))
		frame["seconds"] = f.Duration.Seconds()
		if indexed, ok := f.Image.(*image.Paletted); ok {
			palette := hexColors(indexed.Palette...)
			if _, found := known[palette]; !found {
				known[palette], palettes = len(palettes), append(palettes, palette)
			}
			frame["palette"] = known[palette]
		}
		frames = append(frames, frame)
	}
	for _, r := range p.Regions {
		region := describeArea(r.Bounds)
		region["name"] = r.Name
		regions = append(regions, region)
	}
	return object{"bounds": describeArea(p.Bounds()), "frames": frames, "palettes": palettes, "regions": regions}
}

func describeArea(r image.Rectangle) object {
	return object{"x": r.Min.X, "y": r.Min.Y, "width": r.Dx(), "height": r.Dy()}
}

// hexColors gives eight digits for each colour: red, green, blue and alpha.
func hexColors(colors ...color.Color) string {
	var channels []byte
	for _, c := range colors {
		n := color.NRGBAModel.Convert(c).(color.NRGBA)
		channels = append(channels, n.R, n.G, n.B, n.A)
	}
	return fmt.Sprintf("%x", channels)
}

func describeSound(s *media.Sound) object {
	loops, markers := []object{}, []object{}
	for _, l := range s.Loops {
		loops = append(loops, object{"start": l.Start, "end": l.End, "ping_pong": l.PingPong})
	}
	for _, m := range s.Markers {
		markers = append(markers, object{"name": m.Name, "position": m.Position})
	}
	return object{"rate": s.Rate, "channels": s.Channels, "length": s.Length, "block": blockFrames, "loops": loops, "markers": markers}
}

func describeMovie(m *media.Movie) object {
	times := make([]float64, len(m.Times))
	for i, t := range m.Times {
		times[i] = t.Seconds()
	}
	answer := object{"width": m.Width, "height": m.Height, "times": times}
	answer["seconds"], answer["sound_start"] = m.Duration().Seconds(), m.SoundStart.Seconds()
	if len(m.Times) > 0 && m.End > m.Times[0] {
		answer["fps"] = float64(len(m.Times)) / (m.End - m.Times[0]).Seconds()
	}
	if m.Sound != nil {
		answer["sound"] = describeSound(m.Sound)
	}
	return answer
}

// describeTable gives cells as text, since JavaScript's numbers would round the large ones.
func describeTable(t *media.Table) object {
	rows := make([][]string, min(len(t.Rows), maxTableRows))
	for i := range rows {
		rows[i] = make([]string, len(t.Rows[i]))
		for column, value := range t.Rows[i] {
			if value != nil {
				rows[i][column] = fmt.Sprint(value)
			}
		}
	}
	return object{"columns": listOf(t.Columns), "rows": rows, "truncated": len(t.Rows) > maxTableRows}
}

func (s *Server) model(w http.ResponseWriter, r *request) error {
	at, err := s.open(r.place)
	if err != nil {
		return err
	}
	data, err := exportFirst(r.Context(), at.Node, "glb")
	if data == nil {
		return cmp.Or(err, badRequest("%s holds no model", r.path))
	}
	return send(w, "model/gltf-binary", data)
}

// exportFirst returns the first file that a target makes of a node.
func exportFirst(ctx context.Context, node *trowel.Node, target string) (data []byte, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	_, err = node.Export(ctx, []string{target}, func(_ string, content *io.SectionReader) (err error) {
		if data == nil {
			data, err = io.ReadAll(content)
			stop()
		}
		return err
	})
	if data != nil {
		return data, nil // what was lost, decoding has told already
	}
	return nil, err
}

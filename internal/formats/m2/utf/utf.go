// Package utf reads and writes the textures of the Panasonic M2.
package utf

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/codec/texel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

const id = "utf"

// Format is one texture, a bundle of them, a page of them, or a lone palette.
var Format = &format.Format{
	ID:       id,
	Title:    "Panasonic M2 texture",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Options:  []format.Option{mipOption, planeOption, paletteOption, texelsOption, levelsOption, compressOption, fit.Reduce},
	Probe: func(src *format.Source) format.Match {
		iff := src.Has(8, "TXTR") && (src.Has(0, "FORM") || src.Has(0, "CAT "))
		return format.MatchIf(iff || src.Has(0, "TXTR") && src.Has(8, "M2TX"), format.Certain)
	},
	Describe: describe,
	Parts:    parts,
	Write:    format.Writers{Encode: encode},
}

var (
	mipOption = format.Option{Key: "mip", Help: "the mip level to show, 0 being the largest; all gives a part for each",
		Default: "0", Choices: strings.Fields("0 1 2 3 4 5 6 7 8 9 10 11 all")}
	planeOption = format.Option{Key: "plane", Help: "color as stored, opaque to ignore alpha, or ssb for the source select bit",
		Default: "color", Choices: []string{"color", "opaque", "ssb"}}
	paletteOption = format.Option{Key: "palette", Help: "the name of a texture nearby whose palette serves those that have none"}
)

func describe(src *format.Source) (format.Facts, error) {
	f, err := readFile(src)
	if len(f.textures) == 0 {
		return nil, err
	}
	first, lods := f.textures[0], make([]int, len(f.textures))
	for i, t := range f.textures {
		lods[i] = len(t.levels)
	}
	facts := format.StillFacts(first.shownSize(0))
	facts["frames"], facts["lods"] = len(f.textures), lods
	if len(first.levels) > 0 {
		facts["texels"], facts["compressed"] = formatName(first.format), first.runs != nil
	}
	if first.palette != nil {
		facts["colors"] = len(first.palette)
	}
	return facts, err
}

// formatName spells a texel format, as in "index4+alpha4".
func formatName(f texel.Format) string {
	var fields []string
	if depth := f.ColorDepth(); f.Direct() {
		fields = append(fields, fmt.Sprintf("rgb%d%[1]d%[1]d", depth))
	} else if depth > 0 {
		fields = append(fields, fmt.Sprint("index", depth))
	}
	if depth := f.AlphaDepth(); depth > 0 {
		fields = append(fields, fmt.Sprint("alpha", depth))
	}
	if f&texel.HasSSB != 0 {
		fields = append(fields, "ssb")
	}
	if fields == nil {
		return "none"
	}
	return strings.Join(fields, "+")
}

// A view is what one part shows.
type view struct {
	*texture
	part  string
	level int
}

// views picks the levels that the user asks for.
func (f *file) views(src *format.Source) (all []view) {
	choice := src.Option(mipOption)
	wanted, _ := strconv.Atoi(choice)
	for _, t := range f.textures {
		if choice == "all" && len(t.levels) > 1 {
			for level := range t.levels {
				all = append(all, view{t, strings.TrimPrefix(fmt.Sprintf("%s-mip%d", t.name, level), "-"), level})
			}
			continue
		}
		level := min(wanted, max(len(t.levels)-1, 0))
		if level < wanted {
			src.Warn("where there is no mip level %d, the smallest is shown", wanted)
		}
		all = append(all, view{t, t.name, level})
	}
	return all
}

func parts(src *format.Source) (list []format.Part, err error) {
	f, _ := readFile(src)
	budget := src.PixelBudget() // one for all, as the entries of a page may share their texels
	for _, v := range f.views(src) {
		width, height := v.shownSize(v.level)
		refusal := budget.Take(width, height)
		part := format.NewPart(v.part, func() (*media.Picture, error) {
			if refusal != nil {
				return nil, refusal
			}
			return v.decode(src)
		})
		if v.part != "" {
			part.Label = fmt.Sprintf("%d x %d", width, height)
		}
		list = append(list, part)
	}
	return list, f.losses.Err()
}

// borrowedPalette returns the first palette of the file that the user names, by the option or as a --with path.
func borrowedPalette(src *format.Source) (*form, error) {
	name := src.Option(paletteOption)
	if name == "" {
		for _, place := range src.With() {
			if lender := firstPalette(place); lender != nil {
				return lender, nil
			}
		}
		return nil, nil
	}
	place := src.Find(name)
	if place == nil {
		return nil, fault.Damaged("the palette's file %q is not beside it; --with adds a place to search", name)
	}
	if lender := firstPalette(place); lender != nil {
		return lender, nil
	}
	return nil, fault.Unsupported("%s is no M2 texture with a palette", place.Path())
}

type paletteKey struct{}

func firstPalette(place format.Place) *form {
	if place.FormatID() != id {
		return nil
	}
	return place.Memo(paletteKey{}, func() any {
		f, _ := readFile(place.Source())
		for _, t := range f.textures {
			if t.palette != nil {
				return t.form
			}
		}
		return (*form)(nil)
	}).(*form)
}

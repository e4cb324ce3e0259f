// Package archivetest makes archives in the layouts that games use, for the tests of inference and of descriptions.
package archivetest

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// A Recipe is one layout of an archive.
type Recipe struct {
	Shape string // pair, ends, arrays, offsets, sizes, chain
	// Place is first, last, trailer (last, with the header after it), or beside (in a second file).
	Place string
	// Twist is one thing out of the ordinary, or empty. Shapes lists them.
	Twist                   string
	Big, Shuffled, Relative bool
	Count                   bool
	Width, Align, Unit      int
	Name                    int // the field's width, or one of the kinds of varying name
	Magic, Members          int
	Tagged                  bool // the members start alike
	Order                   []string
}

// The kinds of varying name.
const (
	zeroEnded = -1 - iota
	counted
	countedAndPadded
)

// Shapes holds each shape with each of its twists.
var Shapes = [][2]string{
	{"pair", ""}, {"pair", "shuffled"}, {"pair", "sectors"}, {"pair", "sector sizes"}, {"pair", "empty slots"}, {"pair", "spare slots"},
	{"pair", "name pool"}, {"pair", "name table"}, {"pair", "member headers"}, {"pair", "long records"}, {"pair", "narrow"},
	{"pair", "folders"}, {"pair", "two sizes"}, {"pair", "wide"}, {"pair", "equal sizes"}, {"pair", "beside"}, {"pair", "data after"},
	{"ends", ""}, {"ends", "name pool"}, {"arrays", ""},
	{"offsets", ""}, {"offsets", "closed"}, {"offsets", "empty slots"}, {"offsets", "inner sizes"}, {"offsets", "24 bits"},
	{"offsets", "narrow"}, {"offsets", "beside"}, {"offsets", "sectors"},
	{"sizes", ""}, {"sizes", "narrow"}, {"sizes", "beside"},
	{"chain", ""}, {"chain", "tags"}, {"chain", "narrow"}, {"chain", "digits"}, {"chain", "varying names"}, {"chain", "whole sizes"},
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Random returns a recipe of a shape and a twist, with all else left to chance.
func Random(r *rand.Rand, shape, twist string) Recipe {
	c := Recipe{Shape: shape, Twist: twist, Place: pick(r, "first", "first", "first", "last", "trailer"), Big: r.IntN(3) == 0,
		Width: 4, Unit: 1, Align: pick(r, 1, 1, 1, 2, 4, 16), Count: r.IntN(5) > 0, Magic: pick(r, 0, 4, 4, 8, 12),
		Name: pick(r, 0, 0, 8, 12, 13, 16, 32, 56, zeroEnded, counted, countedAndPadded), Members: 6 + r.IntN(pick(r, 10, 40, 100)),
		Tagged: r.IntN(2) == 0}
	c.Order = map[string][]string{"pair": {"offset", "size"}, "ends": {"start and end"}, "sizes": {"size"}, "chain": {"size"}}[shape]
	switch shape {
	case "pair", "ends":
		c.Relative, c.Shuffled = r.IntN(4) == 0, twist == "shuffled" || r.IntN(8) == 0
	case "offsets":
		c.Order, c.Align, c.Name = []string{"offset"}, 1, pick(r, 0, c.Name)
	case "arrays":
		c.Order = []string{"offset"}
		c.Name = 0
		c.Place = "first"
		c.Count = true
		c.Align = pick(r, 4, 16, 512)
	case "sizes":
		c.Count = true
	case "chain":
		c.Place, c.Name, c.Count = "first", pick(r, 8, 12, 13, 16, 32), r.IntN(3) == 0
	}
	c.twist(r)
	c.Order = append(c.Order, "name")
	if r.IntN(3) == 0 && twist != "24 bits" && shape != "arrays" {
		c.Order = append(c.Order, "hash")
	}
	r.Shuffle(len(c.Order), func(i, j int) { c.Order[i], c.Order[j] = c.Order[j], c.Order[i] })
	switch twist {
	case "tags", "whole sizes":
		c.Order, c.Align = []string{"tag", "size"}, min(c.Align, 4)
	case "folders":
		c.Order = []string{"name", "hash", "offset", "size"}
	}
	c.Relative = c.Relative && c.Place == "first"
	return c
}

func (c *Recipe) twist(r *rand.Rand) {
	switch c.Twist {
	case "sectors", "sector sizes":
		c.Align, c.Relative = pick(r, 512, 2048), false
		c.Unit = c.Align
		if c.Shape == "pair" && c.Twist == "sectors" {
			c.Unit = pick(r, 1, c.Align)
		}
		if c.Shape == "offsets" {
			c.Place, c.Name = "first", 0
		}
	case "empty slots", "spare slots":
		c.Name = max(c.Name, 0)
	case "name pool", "name table":
		c.Name, c.Place, c.Count = 0, "first", true
	case "long records":
		c.Name, c.Members = pick(r, 128, 256, 260, 512), min(c.Members, 30)
	case "narrow":
		c.Width = 2
	case "24 bits":
		c.Width, c.Name = 3, 0
	case "folders":
		c.Name, c.Place, c.Members = pick(r, zeroEnded, counted), "first", max(c.Members, 12)
	case "two sizes":
		c.Order = append(c.Order, "whole size")
	case "wide":
		c.Width, c.Name = 8, pick(r, 0, 32, countedAndPadded)
	case "beside":
		c.Place = "beside"
	case "data after":
		c.Place, c.Count = "first", true
	case "digits":
		c.Align = pick(r, 1, 2)
	case "varying names":
		c.Name, c.Align = pick(r, zeroEnded, counted, countedAndPadded), pick(r, 1, 1, 4)
	case "member headers", "inner sizes":
		c.Align = 1
	}
}

// Content is noise, text, sparse numbers or a wave.
func Content(r *rand.Rand, size int) []byte {
	data, kind, phase := make([]byte, size), r.IntN(4), r.IntN(40)
	for i := range data {
		switch {
		case kind == 0 || kind == 2 && i%4 == 0:
			data[i] = byte(r.Uint32())
		case kind == 1:
			data[i] = "etaoin shrdlu\n"[r.IntN(14)]
		case kind == 3:
			data[i] = byte(128 + 90*math.Sin(float64(i+phase)/7))
		}
	}
	return data
}

func (c Recipe) member(r *rand.Rand) []byte {
	size := 24 + r.IntN(pick(r, 400, 4000))
	switch {
	case c.Width == 2:
		size = 24 + r.IntN(40000/c.Members)
	case c.Twist == "equal sizes" || c.Twist == "tags":
		size = pick(r, 64, 256, 256, 1000, 1024, 4096, size)
	}
	data := Content(r, size)
	if c.Tagged {
		copy(data, pick(r, "TEX1\x00\x02", "SND \x01", "\x10\x00\x40\x01"))
	}
	if c.Twist == "sector sizes" || c.Twist == "sectors" && c.Shape == "offsets" {
		data = append(data, make([]byte, -size&(c.Align-1))...)
	}
	return data
}

func name(r *rand.Rand, n int) []byte {
	return fmt.Appendf(nil, "%s%d.%s", pick(r, "MAP", "sound", "Title", "X"), n, pick(r, "DAT", "pcx", "L"))
}

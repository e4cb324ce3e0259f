// Package sample makes a small 3DO disc whose art and sound are all drawn by code.
package sample

import (
	"bytes"
	"fmt"
	"io"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/formats/threedo/aiff"
	"github.com/trowel/trowel/internal/formats/threedo/cel"
	"github.com/trowel/trowel/internal/formats/threedo/screen"
	"github.com/trowel/trowel/media"
)

const readMe = "TROWEL SAMPLE DISC\r\rEverything here was drawn and composed by code.\r" +
	"It is laid out as a 3DO disc is, but it does not boot.\r\rTry: trowel convert demo.iso -o out\r"

type file struct {
	path  string
	write func(io.Writer) error
}

func files() []file {
	list := []file{
		{"BannerScreen", func(w io.Writer) error { return screen.WriteBanner(w, title(dusk, "TROWEL", "SAMPLE DISC")) }},
		{"LaunchMe", writeProgram},
		{"ReadMe", plain([]byte(readMe))},
		{"Screens/title.imag", func(w io.Writer) error { return screen.WriteIMAG(w, title(night, "THE DIG", "PRESS START")) }},
		{"Screens/dawn.imag", func(w io.Writer) error { return screen.WriteIMAG(w, desert(dawn, 0)) }},
		{"Screens/dusk.imag", func(w io.Writer) error { return screen.WriteIMAG(w, desert(dusk, 0)) }},
		{"Screens/night.imag", func(w io.Writer) error { return screen.WriteIMAG(w, desert(night, 0)) }},
		{"Art/amphora.cel", func(w io.Writer) error { return cel.Write(w, media.Still(amphora())) }},
		{"Art/coin.anim", func(w io.Writer) error { return cel.Write(w, animate(16, coin)) }},
		{"Art/flame.anim", func(w io.Writer) error { return cel.Write(w, animate(12, flame)) }},
		{"Mods/dig.ufo", writeGame},
		{"Movies/journey.stream", writeJourney},
		{"Sounds/theme.aifc", func(w io.Writer) error { return aiff.Write(w, theme()) }},
		{"Sounds/coin.aifc", func(w io.Writer) error { return aiff.Write(w, chime()) }},
	}
	for _, g := range gems {
		list = append(list, file{"Art/" + g.name + ".cel", func(w io.Writer) error { return cel.Write(w, media.Still(g.draw())) }})
	}
	return list
}

func plain(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func membersOf(files []file) (members []format.Member, err error) {
	for _, f := range files {
		var data bytes.Buffer
		if err := f.write(&data); err != nil {
			return nil, fmt.Errorf("%s: %w", f.path, err)
		}
		members = append(members, format.MemberOf(f.path, data.Bytes()))
	}
	return members, nil
}

// Write writes the disc as an .iso image.
func Write(out io.Writer) error {
	members, err := membersOf(files())
	if err != nil {
		return err
	}
	return opera.Write(out, members)
}

package sample

import (
	"context"
	"io"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
	"github.com/trowel/trowel/internal/formats/ta/gaf"
	"github.com/trowel/trowel/internal/formats/ta/hpi"
	"github.com/trowel/trowel/internal/formats/ta/model"
)

// writeGame writes a mod for Total Annihilation, whose models find their textures, scripts and names inside it.
func writeGame(out io.Writer) error {
	files := []file{
		{"textures/dig.gaf", writerOf(gaf.Format, writeTextures)},
		{"textures/logos.gaf", writerOf(gaf.Format, writeTeamTexture)},
	}
	for _, u := range []machine{digger(), beacon()} {
		files = append(files,
			file{"objects3d/" + u.id + ".3do", writerOf(model.Format, u.writeModel)},
			file{"unitpics/" + u.id + ".pcx", writerOf(pcx.Format, u.writePortrait)},
			file{"scripts/" + u.id + ".cob", plain(u.script.Bytes())},
			file{"units/" + u.id + ".fbi", plain(u.definition())},
		)
	}
	members, err := membersOf(files)
	if err != nil {
		return err
	}
	pack := func(w *format.Writing) error {
		return hpi.Format.Write.Container(w, format.ListOf(members, format.Added))
	}
	return writerOf(hpi.Format, pack)(out)
}

// writerOf returns what writes a new file of a format, in the game's own colours.
func writerOf(f *format.Format, write func(*format.Writing) error) func(io.Writer) error {
	return func(out io.Writer) error {
		settings := format.Settings{"reduce": "nearest", "pcx.palette": "ta"}
		data, err := format.NewWriting(context.Background(), f, nil, settings).Embedded(nil, write)
		if err != nil {
			return err
		}
		return plain(data)(out)
	}
}

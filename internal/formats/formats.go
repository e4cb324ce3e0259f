// Package formats is the one list of the formats that Trowel knows.
package formats

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/probe"
	"github.com/trowel/trowel/internal/format"
	aitdarchive "github.com/trowel/trowel/internal/formats/aitd/archive"
	"github.com/trowel/trowel/internal/formats/aitd/backdrop"
	"github.com/trowel/trowel/internal/formats/aitd/body"
	"github.com/trowel/trowel/internal/formats/aitd/floor"
	aitdfont "github.com/trowel/trowel/internal/formats/aitd/font"
	aitdmusic "github.com/trowel/trowel/internal/formats/aitd/music"
	aitdscript "github.com/trowel/trowel/internal/formats/aitd/script"
	"github.com/trowel/trowel/internal/formats/aitd/sounds"
	"github.com/trowel/trowel/internal/formats/aitd/tables"
	"github.com/trowel/trowel/internal/formats/aitd/texts"
	"github.com/trowel/trowel/internal/formats/described"
	"github.com/trowel/trowel/internal/formats/disc/cd"
	"github.com/trowel/trowel/internal/formats/disc/chd"
	"github.com/trowel/trowel/internal/formats/disc/cue"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/formats/gex/bigfile"
	"github.com/trowel/trowel/internal/formats/gex/sound"
	"github.com/trowel/trowel/internal/formats/m2/elf"
	m2font "github.com/trowel/trowel/internal/formats/m2/font"
	"github.com/trowel/trowel/internal/formats/m2/mercury"
	"github.com/trowel/trowel/internal/formats/m2/utf"
	"github.com/trowel/trowel/internal/formats/readysoft/bndy"
	"github.com/trowel/trowel/internal/formats/riptide/dat"
	"github.com/trowel/trowel/internal/formats/riptide/level"
	"github.com/trowel/trowel/internal/formats/riptide/pcs"
	"github.com/trowel/trowel/internal/formats/riptide/sprite"
	"github.com/trowel/trowel/internal/formats/riptide/txt"
	"github.com/trowel/trowel/internal/formats/standard/archive"
	"github.com/trowel/trowel/internal/formats/standard/cmf"
	"github.com/trowel/trowel/internal/formats/standard/everyday"
	"github.com/trowel/trowel/internal/formats/standard/iff"
	"github.com/trowel/trowel/internal/formats/standard/ilbm"
	"github.com/trowel/trowel/internal/formats/standard/mpeg"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
	"github.com/trowel/trowel/internal/formats/standard/pict"
	"github.com/trowel/trowel/internal/formats/standard/rawimage"
	"github.com/trowel/trowel/internal/formats/standard/signatures"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/internal/formats/standard/voc"
	"github.com/trowel/trowel/internal/formats/ta/fnt"
	"github.com/trowel/trowel/internal/formats/ta/gaf"
	"github.com/trowel/trowel/internal/formats/ta/hpi"
	"github.com/trowel/trowel/internal/formats/ta/model"
	"github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/internal/formats/ta/tdf"
	"github.com/trowel/trowel/internal/formats/ta/tnt"
	"github.com/trowel/trowel/internal/formats/ta/unitscript"
	"github.com/trowel/trowel/internal/formats/threedo/aif"
	"github.com/trowel/trowel/internal/formats/threedo/aiff"
	"github.com/trowel/trowel/internal/formats/threedo/cel"
	"github.com/trowel/trowel/internal/formats/threedo/compressed"
	"github.com/trowel/trowel/internal/formats/threedo/datastream"
	"github.com/trowel/trowel/internal/formats/threedo/duck"
	"github.com/trowel/trowel/internal/formats/threedo/film"
	"github.com/trowel/trowel/internal/formats/threedo/font"
	"github.com/trowel/trowel/internal/formats/threedo/jfnt"
	"github.com/trowel/trowel/internal/formats/threedo/nfs"
	"github.com/trowel/trowel/internal/formats/threedo/opaque"
	"github.com/trowel/trowel/internal/formats/threedo/pcm"
	"github.com/trowel/trowel/internal/formats/threedo/rsrc"
	"github.com/trowel/trowel/internal/formats/threedo/screen"
)

// All holds every format. The best score wins a file, and of equal scores the earlier here.
var All = slices.Concat(known, []*format.Format{
	rawimage.Format, probe.Inferred(Probing, described.Load), probe.Carved(Probing), probe.Found(Probing),
})

// Probing is what guesses about unknown bytes may draw on.
var Probing = probe.Knowledge{Formats: known, Signatures: signatures.All}

var known = slices.Concat([]*format.Format{
	opera.Label,
	opera.Format,
	cue.Format,
	chd.Format,
	cd.Other,
	archive.Zip,
	archive.SevenZip,
	archive.Gzip,
	archive.Zlib,

	rsrc.Format, // its header and table pass for chunks before a cel
	cel.Format,
	cel.Anim,
	screen.IMAG,
	screen.Banner,
	screen.VRAM,
	font.Format,
	jfnt.Format,
	sounds.Format, // it opens as an AIFF file does
	aiff.Format,
	pcm.SXD,
	pcm.Format,
	film.Format,
	datastream.Format,
	mpeg.Video,
	mpeg.Sound,
	mpeg.M1VC,
	aif.Format,
	elf.Format,
	opaque.PEBM,
	opaque.Instrument,
	nfs.Family,
	nfs.Shapes,
	utf.Format,
	m2font.Format,
	mercury.Format,
	compressed.Format,
	duck.Format,
	bndy.Format,
	bigfile.Format,
	bigfile.Names,
	sound.Format,

	aitdarchive.Floor,
	aitdarchive.PAK,
	body.Format,
	body.Anim,
	floor.Rooms,
	floor.Cameras,
	floor.Masks,
	backdrop.Format,
	backdrop.Palette,
	aitdfont.Format,
	texts.Format,
	tables.Objects,
	tables.Table,
	aitdscript.Format,
	aitdscript.Track,
	tables.Sprites,
	tables.RoomAnimation,
	tables.Change,
	aitdmusic.Format,
	tables.Pages,

	dat.Format,
	sprite.Format,
	level.Format,
	pcs.Format,
	txt.Format,

	pcx.Format,
	voc.Format,
	cmf.Format,
	hpi.Format,
	model.Format,
	gaf.Format,
	palette.Format,
	tdf.Format,
	tdf.Briefing,
	unitscript.COB,
	unitscript.BOS,
	tnt.Format,
	fnt.Format,

	pict.Format,
	ilbm.Format,
	iff.Format,
	text.Format,
}, described.BuiltIn, opera.SystemFiles, everyday.Formats)

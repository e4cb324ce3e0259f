package edit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// foreignEndings promise formats in which nothing comes out, each with what to do instead.
var foreignEndings = []struct {
	endings []string
	advice  string
}{
	{strings.Fields(".ips .bps .ups .aps .ppf .rup .bsdiff .bdf .patch .diff .delta .xd .xd3 .xdelta3 .vcd"),
		"rebuild and replace write a patch if its name ends in .xdelta"},
	{[]string{".chd"}, "name a .cue, which `chdman createcd` packs"},
	{append(strings.Fields(".mds .ccd .gdi .toc"), format.UnreadImageEndings...), "a disc comes out as .iso, or as .cue and .bin"},
	{append(strings.Fields(".zip .7z .gz"), format.UnreadArchiveEndings...), "write it unpacked, and pack it with another program"},
}

// everydayEndings each promise the format with this id, or else one that Trowel never writes. An .aif may as well be a program.
var everydayEndings = map[string]string{
	".png": "png", ".gif": "gif", ".bmp": "bmp", ".tga": "tga", ".pcx": "pcx", ".webp": "webp",
	".jpeg": "jpeg", ".jpg": "jpeg", ".tiff": "tiff", ".tif": "tiff",
	".wav": "wav", ".flac": "flac", ".ogg": "ogg", ".mp3": "mp3", ".aiff": "aiff", ".aifc": "aiff", ".voc": "voc", ".mid": "midi",
	".avi": "avi", ".mp4": "mp4", ".mkv": "mkv", ".mov": "mov", ".webm": "webm",
	".glb": "glb", ".gltf": "gltf", ".pdf": "pdf", ".po": "po", ".json": "text",
}

// checkEnding refuses a name that promises another format than f, which is nil for a folder or an unknown file.
// A file may keep the ending that its original has, whatever that promises.
func checkEnding(f *format.Format, original string, out Output) error {
	ending := strings.ToLower(filepath.Ext(out.Path))
	keeps := strings.EqualFold(filepath.Ext(original), ending) && (f == nil || f.Write.Shape != format.Sheet)
	if ending == "" || keeps || out.namesFolder() {
		return nil
	}
	refuse := func(advice string) error {
		return fmt.Errorf("%s: a name in %s promises a format that this output would not have; %s",
			names.Printable(out.Path), ending, advice)
	}
	if isPatch(out.Path) {
		return refuse("a patch needs an original, so only rebuild and replace write one")
	}
	for _, foreign := range foreignEndings {
		if slices.Contains(foreign.endings, ending) {
			return refuse(foreign.advice)
		}
	}
	if belies(ending, f) {
		return refuse("it keeps its own format, and convert makes others")
	}
	return nil
}

func belies(ending string, f *format.Format) bool {
	switch ending {
	case ".iso":
		return f != nil && !f.IsDisc()
	case ".txt":
		return f != nil && f.Kind != media.KindText
	}
	id, promises := everydayEndings[ending]
	return promises && (f == nil || f.ID != id)
}

// checkName refuses to give a file a name that belies it, such as that of a disc with several files.
func checkName(t *tree.Tree, f *format.Format, original string, out Output) error {
	if err := checkEnding(f, original, out); err != nil {
		return err
	}
	promised := promisedBy(t, out.Path)
	if f != nil && promised != nil && promised.Write.Shape == format.Sheet && f.Write.Shape != format.Sheet {
		return fmt.Errorf("%s: the output is one file of the format %s, which a name in %s would belie",
			names.Printable(out.Path), f.ID, filepath.Ext(out.Path))
	}
	return nil
}

package cd

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
)

// SheetEnding is that of the file which stands for a rebuilt disc.
const SheetEnding = ".cue"

// Stem returns a name without the ending of a disc image or sheet. Any other dot, as in "Game v1.1", is part of the name.
func Stem(name string) string {
	ending := strings.ToLower(path.Ext(name))
	if ending == SheetEnding || ending == ".chd" || slices.Contains(opera.ImageEndings, ending) {
		return name[:len(name)-len(ending)]
	}
	return name
}

// SheetName returns the name of the sheet for an output.
func SheetName(output string) string {
	if strings.EqualFold(path.Ext(output), SheetEnding) {
		return output
	}
	return Stem(output) + SheetEnding
}

// IsImageName reports whether a name has the ending of a disc image.
func IsImageName(name string) bool {
	return slices.Contains(opera.ImageEndings, strings.ToLower(path.Ext(name)))
}

// ImageName returns the name of a new disc's only image: the output's, if that is named like one.
func ImageName(w *format.Writing, ending string) string {
	if IsImageName(w.Name) {
		return w.Name
	}
	return Stem(w.Name) + ending
}

// FileLine returns the line of a cue sheet that names a file.
func FileLine(name, kind string) (string, error) {
	if strings.ContainsAny(name, "\"\\\r\n") {
		return "", fault.DoesNotFit("a cue sheet cannot name %q; name the output without quotes and backslashes", name)
	}
	return fmt.Sprintf(`FILE "%s" %s`, name, kind), nil
}

// SectorsASecond is the pace at which a CD plays, by which cue sheets count.
const SectorsASecond = 75

// Time writes a number of sectors as a cue sheet does.
func Time(sectors int64) string {
	return fmt.Sprintf("%02d:%02d:%02d", sectors/SectorsASecond/60, sectors/SectorsASecond%60, sectors%SectorsASecond)
}

// WriteSingle writes a sheet of these lines for one image, and the image beside it.
func WriteSingle(w *format.Writing, lines []string, image func(io.WriteSeeker) error) error {
	name := ImageName(w, ".bin")
	file, err := FileLine(name, "BINARY")
	if err == nil {
		err = w.Put([]byte(file + "\r\n" + strings.Join(lines, "\r\n") + "\r\n"))
	}
	if err != nil {
		return err
	}
	return w.Beside(name, "", image)
}

// TrackFileName returns the name that Redump gives to the file of one of a disc's tracks, without an ending.
func TrackFileName(disc string, number, count int) string {
	return fmt.Sprintf("%s (Track %0*d)", Stem(disc), len(fmt.Sprint(count)), number)
}

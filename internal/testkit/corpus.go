package testkit

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A Row is what independent programs say of one corpus file.
type Row struct {
	File         string // on the host
	Name         string // from the corpus down
	Format, Kind string
	Force        bool
	Values       map[string]any // every key of the row
}

// Rows returns the rows of the corpus folders that match a glob.
func Rows(t testing.TB, folders string) (rows []Row) {
	t.Helper()
	for _, list := range Must(filepath.Glob(Corpus(t, folders+"/expected.jsonl"))) {
		for line := range bytes.Lines(Must(os.ReadFile(list))) {
			var row Row
			if err := json.Unmarshal(line, &row.Values); err != nil {
				t.Fatalf("%s: %v", list, err)
			}
			path := row.Values["path"].(string)
			row.File, row.Name = filepath.Join(filepath.Dir(list), path), filepath.Base(filepath.Dir(list))+"/"+path
			row.Format, row.Force = row.Values["format"].(string), row.Values["force"] == true
			row.Kind, _ = row.Values["kind"].(string)
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		t.Fatalf("the corpus has no rows in %s", folders)
	}
	return rows
}

// RowsWhere returns those of Rows that a test is about. It fails if there are none, as the test would then pass unrun.
func RowsWhere(t testing.TB, folders string, wanted func(Row) bool) []Row {
	t.Helper()
	rows := slices.DeleteFunc(Rows(t, folders), func(row Row) bool { return !wanted(row) })
	if len(rows) == 0 {
		t.Fatalf("the corpus has no rows for this test in %s", folders)
	}
	return rows
}

// Compare fails for each of the keys that the row has and in which got differs.
func (r Row) Compare(t testing.TB, got map[string]any, keys ...string) {
	t.Helper()
	for _, key := range keys {
		if want, has := r.Values[key]; has && !bytes.Equal(Must(json.Marshal(got[key])), Must(json.Marshal(want))) {
			t.Errorf("%s is %v, want %v", key, got[key], want)
		}
	}
}

// Pixels returns an image as R, G, B and A, not premultiplied, with transparent pixels as zeros.
func Pixels(img image.Image) []byte {
	bounds := img.Bounds()
	pixels := make([]byte, 0, 4*bounds.Dx()*bounds.Dy())
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			c := color.NRGBAModel.Convert(img.At(x, y)).(color.NRGBA)
			if c.A == 0 {
				c = color.NRGBA{}
			}
			pixels = append(pixels, c.R, c.G, c.B, c.A)
		}
	}
	return pixels
}

// PictureDigest returns the corpus's keys for frames.
func PictureDigest(frames ...image.Image) map[string]any {
	sum8, sum5 := sha256.New(), sha256.New()
	for _, frame := range frames {
		pixels := Pixels(frame)
		sum8.Write(pixels)
		for i := range pixels {
			pixels[i] >>= 3
		}
		sum5.Write(pixels)
	}
	return map[string]any{"width": frames[0].Bounds().Dx(), "height": frames[0].Bounds().Dy(), "frames": len(frames),
		"pixels8": fmt.Sprintf("%x", sum8.Sum(nil)), "pixels5": fmt.Sprintf("%x", sum5.Sum(nil))}
}

// SoundDigest returns the corpus's keys for a WAV file of 16 bits whose data chunk follows its fmt chunk.
func SoundDigest(wav []byte) map[string]any {
	channels := int(binary.LittleEndian.Uint16(wav[22:]))
	rate := binary.LittleEndian.Uint32(wav[24:])
	size := int(binary.LittleEndian.Uint32(wav[40:]))
	return map[string]any{"rate": rate, "channels": channels, "samples": size / 2 / channels, "pcm": Sum(wav[44 : 44+size])}
}

// ArchiveDigest returns the corpus's keys for members.
func ArchiveDigest(members ...[]byte) map[string]any {
	var sums []string
	for _, member := range members {
		sums = append(sums, Sum(member)+"\n")
	}
	slices.Sort(sums)
	return map[string]any{"members": len(members), "contents": Sum([]byte(strings.Join(sums, "")))}
}

// Sum returns the SHA-256 in hex.
func Sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

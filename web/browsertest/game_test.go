package browsertest

import (
	"bytes"
	bin "encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const (
	// markup would show as a picture with a failed load, if a page ever took it for HTML.
	markup    = `<img src=x>`
	discSize  = 700 << 20
	rampLoop  = 400 // the frame at which the loop of the ramp starts
	rampEnd   = 1000
	sheetWide = 96
)

// writeGame makes the folder that the tests browse: the sample disc, and files whose every value is known.
func writeGame() {
	check(os.MkdirAll(game, 0o777))
	run(binary, "sample", "-o", filepath.Join(game, "demo.iso"))

	palette := color.Palette{color.NRGBA{}, color.NRGBA{200, 0, 0, 255}, color.NRGBA{0, 0, 200, 255}}
	halves := image.NewPaletted(image.Rect(0, 0, 8, 8), palette)
	for i := 8; i < len(halves.Pix); i++ { // the top row is transparent
		halves.Pix[i] = byte(1 + i%8/4)
	}
	write("own/halves.png", pngOf(halves))
	write("own/cut.png", pngOf(halves)[:90])
	stripes := image.NewPaletted(image.Rect(0, 0, 6000, 3000), halves.Palette)
	for i := range stripes.Pix {
		stripes.Pix[i] = byte(1 + i%2)
	}
	write("own/map.png", pngOf(stripes))

	write("own/"+markup+".txt", []byte("first\r\n"+markup+"\r\n"))
	write("own/bank/1.wav", ramp())
	write("own/bank/2.wav", ramp())
	write("own/program", programOf(
		0xE92D4000, 0xE3A00005, 0xEB000000, 0xE8BD8000, // calls the function below with 5
		0xE280002A, 0xE1A0F00E, 0, // returns 42 more
	))

	var sheet []byte
	for i := range sheetWide * 120 {
		x, y := float64(i%sheetWide), float64(i/sheetWide)
		sheet = append(sheet, byte(128+100*math.Sin(math.Hypot(x-30, y-50)/5)+x/8))
	}
	write("own/sheet.dat", sheet)
	write("own/pack.dat", archive())
	write("movies/two.stream", twoChannels(run(binary, "cat", filepath.Join(game, journey))))
	write("tables/OBJETS.ITD", must(bin.Append([]byte{3, 0}, bin.LittleEndian, [3][26]int16{{-1, 9}, {-1, 100}, {-1, -1}})))

	disc := must(os.Create(filepath.Join(game, "sparse.bin")))
	defer disc.Close()
	must(disc.WriteAt([]byte("the very end"), discSize-12))
}

func write(name string, data []byte) {
	path := filepath.Join(game, name)
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, data, 0o666))
}

func pngOf(img image.Image) []byte {
	var file bytes.Buffer
	// Trowel refuses a picture that is huge for the size of its file.
	check((&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, img))
	return file.Bytes()
}

func words(order bin.ByteOrder, values ...uint32) []byte { return must(bin.Append(nil, order, values)) }

// programOf returns a 3DO program that is entered at the start of some ARM code.
func programOf(code ...uint32) []byte {
	header := [64]uint32{0xE1A00000, 0xE1A00000, 0xE1A00000, 0xEB00003B, 0xEF000011, 0x100 + 4*uint32(len(code))}
	return words(bin.BigEndian, slices.Concat(header[:], code)...)
}

// ramp is a WAV file in which each sample is 30 times its position.
func ramp() []byte {
	chunk := func(tag string, body []byte) []byte {
		return slices.Concat([]byte(tag), words(bin.LittleEndian, uint32(len(body))), body)
	}
	var samples []byte
	for i := range rampEnd {
		samples = bin.LittleEndian.AppendUint16(samples, uint16(30*i))
	}
	return chunk("RIFF", slices.Concat([]byte("WAVE"), chunk("fmt ", words(bin.LittleEndian, 0x10001, 8000, 16000, 0x100002)),
		chunk("smpl", words(bin.LittleEndian, 0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, rampLoop, rampEnd-1, 0, 0)), chunk("data", samples)))
}

// chunks yields the chunks of a stream: a tag, a size, a time, a channel, a subtype, and data.
func chunks(stream []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := stream; len(rest) >= 20 && yield(rest[:bin.BigEndian.Uint32(rest[4:])]); {
			rest = rest[bin.BigEndian.Uint32(rest[4:]):]
		}
	}
}

func isFrame(chunk []byte) bool {
	return bytes.HasPrefix(chunk, []byte("FILM")) && string(chunk[16:20]) != "FHDR"
}

// twoChannels adds the second half of a stream's pictures as channel 1.
func twoChannels(stream []byte) []byte {
	second, frames := slices.Clone(stream), 0
	for chunk := range chunks(second) {
		if isFrame(chunk) {
			frames++
		}
		if bytes.HasPrefix(chunk, []byte("FILM")) && (frames == 0 || frames > 24) {
			chunk[15] = 1
		} else {
			copy(chunk, "FILL")
		}
	}
	return append(stream, second...)
}

// archive is of no known format: a count, a table of names, offsets and sizes, and twelve texts.
func archive() []byte {
	const members = 12
	table, random := words(bin.LittleEndian, members), rand.New(rand.NewPCG(1, 2))
	var data []byte
	for i := range members {
		text := bytes.Repeat(fmt.Appendf(nil, "member %d\n", i), 20+random.IntN(50))
		name := append(fmt.Appendf(nil, "NOTE%02d.TXT", i), make([]byte, 6)...)
		table = slices.Concat(table, name, words(bin.LittleEndian, uint32(4+24*members+len(data)), uint32(len(text))))
		data = append(data, text...)
	}
	return append(table, data...)
}

// openCorpus shows a path of the corpus of real files, where that is at hand.
func openCorpus(t *testing.T, folder, path string) tab {
	dir := filepath.Join("../../../shared/corpus", folder)
	if _, err := os.Stat(dir); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("the corpus is absent: %v", err)
	}
	server, at := serve(dir)
	t.Cleanup(func() { stop(server) })
	return openAt(t, at, path)
}

// converted gives the outputs of the command line by name, to hold the page against.
func converted(t *testing.T, path, target string) func(output string) []byte {
	dir := t.TempDir()
	run(binary, "convert", "--quiet", filepath.Join(game, path), "--to", target, "-o", dir)
	return func(output string) []byte { return must(os.ReadFile(filepath.Join(dir, output))) }
}

// checksum is that of helpers.js, for an opaque PNG.
func checksum(file []byte) (sum uint32) {
	img := must(png.Decode(bytes.NewReader(file)))
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			c := color.NRGBAModel.Convert(img.At(x, y)).(color.NRGBA)
			for _, channel := range []byte{c.R, c.G, c.B, c.A} {
				sum = sum*31 + uint32(channel)
			}
		}
	}
	return sum
}

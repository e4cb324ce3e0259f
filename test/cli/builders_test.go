//go:build linux && !race

package cli_test

import (
	"bytes"
	"compress/flate"
	"fmt"
	"image"
	"image/png"

	"github.com/trowel/trowel/internal/testkit"
)

// words lays out numbers of 16 bits, little-endian.
func words(values ...int) (data []byte) {
	for _, value := range values {
		data = testkit.Little(data, uint16(value))
	}
	return data
}

// byNumber joins the pieces for the numbers below count.
func byNumber(count int, piece func(n int) []byte) (all []byte) {
	for n := range count {
		all = append(all, piece(n)...)
	}
	return all
}

// numberedLines fills in a pattern with each number below count.
func numberedLines(pattern string, count int) string {
	return string(byNumber(count, func(n int) []byte { return fmt.Appendf(nil, pattern+"\n", n) }))
}

func deflated(data []byte) []byte {
	var packed bytes.Buffer
	packer := testkit.Must(flate.NewWriter(&packed, flate.BestSpeed))
	packer.Write(data)
	packer.Close()
	return packed.Bytes()
}

func blankPNG(width, height int) []byte {
	var file bytes.Buffer
	testkit.Must(0, png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))))
	return file.Bytes()
}

// texturedTriangle is a .3do of one face. Its piece and its texture have the same name.
func texturedTriangle(name string) []byte {
	const verticesAt, faceAt, cornersAt, nameAt = 52, 88, 120, 126
	piece := testkit.Little(1, 3, 1, -1, 0, 0, 0, nameAt, 0, verticesAt, faceAt, 0, 0)
	face := testkit.Little(0, 3, 0, cornersAt, nameAt, 0, 0, 0)
	return testkit.Little(piece, 0, 0, 0, 9, 0, 0, 0, 9, 0, face, words(0, 1, 2), name, byte(0))
}

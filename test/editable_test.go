package whole_test

import (
	"bytes"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func TestAFolderForEditingHoldsOnlyWhatCanGoBack(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, "game/a.cel", celOf(dot(1)))
	testkit.Write(t, dir, "game/b.png", pngOf(dot(2)))
	testkit.Write(t, dir, "game/C.PCS", testkit.Little(uint16(2), uint16(440), uint16(880)))
	mpegFrame := testkit.Bytes(0xFFFD14C0, bytes.Repeat([]byte{0x11}, 92))
	testkit.Write(t, dir, "game/d.stream", testkit.Bytes("MPAU", 20+len(mpegFrame), 0, 0, "1FRM", mpegFrame))
	all := convert(t, dir+"/game", dir+"/all", trowel.ConvertOptions{})
	testkit.WantEqual(t, "the default outputs", outputs(all), "C.PCS.wav", "a.cel.png", "b.png", "d.stream.wav")
	testkit.WantEqual(t, "the editable outputs", outputs(convert(t, dir+"/game", dir+"/work", editable)), "a.cel.png", "b.png")
}

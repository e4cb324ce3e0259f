package cel

import (
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

// celAt is one row of an even width, with the depth code 3 or 6.
func celAt(x, width, depth, pixc int) []byte {
	control := chunk("CCB ", 0, 0x00400020, make([]byte, 12), x<<16, make([]byte, 28), pixc, depth|0x10, width-1, width, 1)
	return testkit.Bytes(control, plut(1), chunk("PDAT", make([]byte, 2*width)))
}

func TestWhichCelsPlay(t *testing.T) {
	const opaque, blending = 0x1F001F00, 0xC301C381
	colour, mask, other := celAt(0, 4, 6, opaque), celAt(0, 4, 3, blending), celAt(0, 4, 3, opaque)
	sizes := testkit.Bytes(colour, celAt(0, 8, 6, opaque), celAt(0, 2, 6, opaque))
	for name, c := range map[string]struct {
		file          []byte
		setting, want string
	}{
		"edge masks":         {testkit.Bytes(colour, mask, colour, mask), "chain=auto", "+-+-"},
		"two pictures":       {testkit.Bytes(colour, other), "chain=auto", "--"},
		"declared":           {testkit.Bytes(chunk("ANIM", 0, 0, 2, 0, 0, 0), colour, other), "chain=auto", "++"},
		"several sizes":      {sizes, "chain=auto", "---"},
		"trimmed and placed": {testkit.Bytes(celAt(2, 4, 6, opaque), celAt(1, 6, 6, opaque), celAt(0, 8, 6, opaque)), "chain=auto", "+++"},
		"forced to play":     {sizes, "chain=animation", "+++"},
		"forced apart":       {testkit.Bytes(colour, colour), "chain=pictures", "--"},
	} {
		var got string
		for _, frame := range testkit.Must(Decode(testkit.Source("a", c.file, c.setting))).Frames {
			got += map[bool]string{true: "+", false: "-"}[frame.Duration > 0]
		}
		if got != c.want {
			t.Errorf("%s: the frames are %s, want %s", name, got, c.want)
		}
	}
}

func TestMissingFramesAndPixelsAreDamage(t *testing.T) {
	_, err := Decode(testkit.Source("a", testkit.Bytes(chunk("ANIM", 0, 1, 3, 0, 0, 0), ccb, plut(1), pixels, pixels)))
	testkit.WantError(t, err, fault.ErrDamaged, "counts 3 frames")
	picture, err := Decode(testkit.Source("a", testkit.Bytes(ccb, plut(1), chunk("PDAT"))))
	if testkit.WantError(t, err, fault.ErrDamaged, "1 bytes short"); picture == nil {
		t.Error("the rest of the picture is lost")
	}
}

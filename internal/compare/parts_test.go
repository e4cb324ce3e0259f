package compare

import (
	"testing"

	"github.com/trowel/trowel/media"
)

func TestASoundThatLosesItsMarksHasChanged(t *testing.T) {
	plain := media.NewSound(22050, 1, make([]int16, 100))
	if !sameMedia(plain, media.NewSound(22050, 1, make([]int16, 100))) {
		t.Error("equal sounds differ")
	}
	marked, tuned, looped := *plain, *plain, *plain
	marked.Markers = make([]media.Marker, 1)
	tuned.BaseNote = 60
	looped.Loops = make([]media.Loop, 1)
	for _, other := range []*media.Sound{&marked, &tuned, &looped} {
		if sameMedia(other, plain) || sameMedia(plain, other) {
			t.Errorf("%+v is taken for the plain sound", other)
		}
	}
}

package aitd_test

import (
	"bytes"
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/backdrop"
	"github.com/trowel/trowel/internal/formats/aitd/body"
	"github.com/trowel/trowel/internal/formats/aitd/sounds"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var stowaway = []byte("a stowaway")

func TestDataAfterTheEndIsReported(t *testing.T) {
	for f, data := range map[*format.Format][]byte{
		body.Format:      join(bodyOf(1, chainVertices, nil, dot(0)), dot(1), dot(2)), // some of the game's own end in unused points
		backdrop.Palette: filled(7, 768),
		sounds.Format:    sectors(formOf(20), formOf(30)),
	} {
		whole, longer := testkit.Source("a", data), testkit.Source("a", join(data, stowaway))
		testkit.Exercise(t, f, whole)
		testkit.Exercise(t, f, longer)
		wantWarned(t, whole.Warnings())
		wantWarned(t, longer.Warnings(), "the 10 bytes from offset")
	}
}

func TestAnEditedBodyKeepsTheDataAfterItsEnd(t *testing.T) {
	model := modelOf(t, puppet)
	moveGroup(model.Nodes[0].Mesh, 1, media.Vec3{0, 1, 0})
	plain := testkit.Must(testkit.Encode(body.Format, testkit.Source("a", puppet), model)).Data
	longer := testkit.Must(testkit.Encode(body.Format, testkit.Source("a", join(puppet, stowaway)), model)).Data
	if bytes.Equal(plain, puppet) || !bytes.Equal(longer, join(plain, stowaway)) {
		t.Errorf("the body ends in %q", longer[len(longer)-len(stowaway):])
	}
}

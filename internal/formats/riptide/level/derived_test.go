package level

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/tiled"
	"github.com/trowel/trowel/internal/testkit"
)

func (d *draft) setOf(object, name string, value any) {
	o := d.named(object)
	o.Properties = slices.Insert(o.Properties, 0, tiled.Property{Name: name, Value: value})
}

func (d *draft) setStage(title, music string) {
	d.set("title", title)
	d.set("music", music)
}

func TestAnEditToWhatTheProgramDecidesIsRefused(t *testing.T) {
	own := stages["1-1.M"]
	for _, c := range []struct {
		change func(*draft)
		cause  string
	}{
		{func(d *draft) { d.setStage("My level", own.musicFile()) }, own.title},
		{func(d *draft) { d.setStage(own.title, "WEERD.CMF") }, own.musicFile()},
		{func(d *draft) { d.setOf("coin", "sprite", "MINE.L") }, `"coin"`},
		{func(d *draft) { d.setOf("coin", "frame", 3) }, `"coin"`},
		{func(d *draft) { d.setOf("start", "sprite", "COIN.L") }, `"start"`},
		{func(d *draft) { d.add("gem", 300); d.setOf("gem", "sprite", "MYOWN.L") }, `"gem"`},
	} {
		_, err := imported(pond(), edited(c.change))
		testkit.WantError(t, err, fault.ErrDoesNotFit, c.cause)
	}
}

func TestPropertiesThatOtherEditsLeaveBehindAreNoEdits(t *testing.T) {
	own, other := stages["1-1.M"], stages["SEC1.M"]
	for _, c := range []struct {
		change  func(*draft)
		changes bool
		says    string
	}{
		{func(d *draft) { d.setStage(own.title, strings.ToLower(own.musicFile())) }, false, ""},
		{func(d *draft) { d.setStage(other.title, other.musicFile()) }, false, "another level"},
		{func(d *draft) { d.named("fish").X += side }, true, ""},
		{func(d *draft) { d.named("coin").Name = "gem" }, true, "as its name says"},
	} {
		written, err := imported(pond(), edited(c.change))
		said := strings.Join(slices.Concat(written.Notes, written.Warnings), "; ")
		if err != nil || bytes.Equal(written.Data, pond()) == c.changes || !strings.Contains(said, c.says) {
			t.Errorf("it gives %v, and says %q; want %q", err, said, c.says)
		}
	}
}

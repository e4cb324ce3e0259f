package formats

import (
	"bytes"
	"regexp"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

func TestEveryDescriptorIsComplete(t *testing.T) {
	plainName := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	ids := make(map[string]bool)
	for _, f := range All {
		require := func(ok bool, rule string) {
			if !ok {
				t.Errorf("%s: %s", f.ID, rule)
			}
		}
		require(plainName.MatchString(f.ID) && !ids[f.ID], "an id is lower-case, and its own")
		ids[f.ID] = true
		require(f.Title != "" && f.Kind != "" && f.Evidence != "", "it needs a title, a kind and a grade")
		reads := f.Describe != nil || f.Members != nil || f.Parts != nil || f.Targets != nil
		require(reads || f.Evidence != format.Verified, "what is only recognised is not verified")
		require(f.Everyday == (f.OpensAs != nil), "an everyday format, and only that, says what opens it")
		require(f.Write.Container == nil || f.Members != nil, "only a container is written from a list")
		require(!f.Write.Packs || f.Write.Container != nil, "packing needs Container")
		require(f.Write.Editable == nil || f.Write.Encode != nil, "what is editable must be encoded")
		require((f.Write.Shape == format.Sheet) == (f.Write.SheetName != nil), "a sheet, and only that, names its main file")
		for _, option := range f.Options {
			require(plainName.MatchString(option.Key) && option.Help != "", "an option has a plain key and a help text")
			isChoice := option.Choices == nil || slices.Contains(option.Choices, option.Default)
			require(option.Default == "" || isChoice, "a default is one of the choices")
		}
	}
	if len(ids) < 60 {
		t.Errorf("the list has only %d formats", len(ids))
	}
}

func TestEveryFormatSurvivesFiller(t *testing.T) {
	for _, f := range All {
		for _, filler := range []string{"", "\x00\x00\x00\x00", "\xFF\xFF\xFF\xFF", "\x00\x00\x00\x08"} {
			t.Run(f.ID, func(t *testing.T) { testkit.Exercise(t, f, testkit.Source("fuzz", bytes.Repeat([]byte(filler), 128))) })
		}
	}
}

// FuzzEveryFormat reaches each format of the list, whether or not its package has a target with better seeds.
func FuzzEveryFormat(f *testing.F) {
	for i := range All {
		f.Add(uint(i), bytes.Repeat([]byte{0, 0, 0, 8}, 32))
	}
	f.Fuzz(func(t *testing.T, which uint, data []byte) {
		of := All[which%uint(len(All))]
		if of.ID == "inferred" { // its search would take more time than all other formats together
			data = data[:min(len(data), 32)]
		}
		testkit.Exercise(t, of, testkit.Source("fuzz", data))
	})
}

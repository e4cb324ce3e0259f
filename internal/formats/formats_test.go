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
			require(option.Choices == nil || option.Default == "" || slices.Contains(option.Choices, option.Default), "a default is one of the choices")
		}
	}
	if len(ids) < 60 {
		t.Errorf("the list has only %d formats", len(ids))
	}
}

// FuzzEveryFormat reaches each format of the list, whether or not its package has a target with better seeds.
func FuzzEveryFormat(f *testing.F) {
	for i := range All {
		for _, seed := range [][]byte{nil, make([]byte, 512), bytes.Repeat([]byte{0xFF}, 512), bytes.Repeat([]byte{0, 0, 0, 8}, 128)} {
			f.Add(uint(i), seed)
		}
	}
	f.Fuzz(func(t *testing.T, which uint, data []byte) {
		testkit.Exercise(t, All[which%uint(len(All))], testkit.Source("fuzz", data))
	})
}

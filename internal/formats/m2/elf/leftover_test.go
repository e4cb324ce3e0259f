package elf

import (
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func TestOnlyANoticeMayFollowTheSections(t *testing.T) {
	const notice = "\x00\x00Copyright (c) nobody.\nNo rights reserved.\x00"
	for rest, warnings := range map[string]int{"": 0, notice: 0, "a hidden level": 1, notice + strings.Repeat("\x81", 128): 1} {
		src := testkit.Source("a", testkit.Bytes(build(false, len(text), relocations), rest))
		testkit.Must(members(src))
		if len(src.Warnings()) != warnings {
			t.Errorf("after %q, the warnings are %q", rest, src.Warnings())
		}
	}
}

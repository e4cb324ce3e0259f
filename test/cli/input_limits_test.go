//go:build linux && !race

package cli_test

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func doublingMacros() string {
	source := "#define M0 ;\n"
	for n := range 60 {
		source += fmt.Sprintf("#define M%d M%d M%[2]d\n", n+1, n)
	}
	return source + "M60"
}

// glTF has a scene that starts with the first roots of its nodes, and one mesh of so many vertices, which are all 0.
func glTF(nodes []string, roots, vertices int) string {
	var scene []string
	for n := range roots {
		scene = append(scene, fmt.Sprint(n))
	}
	data := base64.StdEncoding.EncodeToString(make([]byte, 12*min(vertices, 3000)))
	return fmt.Sprintf(`{"asset": {"version": "2.0"}, "scenes": [{"nodes": [%s]}], "nodes": [%s],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
		"accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": %d}],
		"bufferViews": [{"buffer": 0, "byteLength": %d}],
		"buffers": [{"byteLength": %[4]d, "uri": "data:application/octet-stream;base64,%s"}]}`,
		strings.Join(scene, ","), strings.Join(nodes, ","), vertices, 12*min(vertices, 3000), data)
}

func TestLimitsOnWhatUsersWriteHoldInLittleMemoryAndTime(t *testing.T) {
	const shown = `{"mesh": 0}`
	var chain []string
	for n := range 100_000 {
		chain = append(chain, fmt.Sprintf(`{"children": [%d]}`, n+1))
	}
	for name, c := range map[string]struct{ content, to, says string }{
		"macros.bos":    {doublingMacros(), "ta-cob", "words and signs"},
		"arguments.bos": {"#define D(x) x\n" + strings.Repeat("D(", 5000) + ";" + strings.Repeat(")", 5000), "ta-cob", "over a limit"},
		"cycle.bos":     {`#include "cycle.bos"`, "ta-cob", "form a cycle"},
		"brackets.bos":  {"Create() { sleep " + strings.Repeat("(", 100_000), "ta-cob", "nested more than"},
		"blocks.bos":    {"Create() " + strings.Repeat("{", 100_000), "ta-cob", "nested more than"},
		"deep.gltf":     {glTF(append(chain, shown), 1, 3), "ta-model", "nested more than 512 deep"},
		"count.gltf":    {glTF([]string{shown}, 1, 3_000_000_000), "ta-model", "more than its size allows"},
		"shared.gltf":   {glTF(slices.Repeat([]string{shown}, 20_000), 20_000, 3000), "ta-model", "over a limit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			file := testkit.Write(t, dir, name, []byte(c.content))
			wantRefusedInLittle(t, []string{"encode", file, "--to", c.to, "-o", filepath.Join(dir, "out")}, name, c.says)
		})
	}
}

func TestHugeInputsAreRefusedUnread(t *testing.T) {
	for name, c := range map[string]struct{ command, says string }{
		"huge.bos":  {"encode HUGE --to ta-cob -o OUT", "source may have"},
		"huge.gltf": {"encode HUGE --to ta-model -o OUT", "over a limit"},
		"huge.dat":  {"verify SMALL --dat HUGE", "the list takes"},
		"huge.po":   {"rebuild SMALL --strings HUGE -o OUT", "over a limit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			huge := testkit.Write(t, dir, name, nil)
			testkit.Must(0, os.Truncate(huge, 2<<30)) // a hole, which takes no room on the disk
			paths := map[string]string{"HUGE": huge, "SMALL": testkit.Write(t, dir, "small", []byte("text")), "OUT": filepath.Join(dir, "out")}
			args := strings.Fields(c.command)
			for i, word := range args {
				args[i] = cmp.Or(paths[word], word)
			}
			wantRefusedInLittle(t, args, name, c.says)
		})
	}
}

func TestWhatADescriptionDecodesIsLimited(t *testing.T) {
	for body, says := range map[string]string{
		"member(f, codec='lz77-hpi', size=900000000)":              "are said to unpack to",
		"for _ in range(50): picture(f.at(0), 2048, 2048, '1bit')": "over a limit",
	} {
		t.Run(body, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			description := testkit.Write(t, dir, "a.star", []byte("format('a', magic='A')\ndef read(f):\n "+body+"\n"))
			file := testkit.Write(t, dir, "a", bytes.Repeat([]byte("A"), 100))
			wantRefusedInLittle(t, []string{"convert", "--using", description, file, "-o", filepath.Join(dir, "out")}, says)
		})
	}
}

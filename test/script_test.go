package whole_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/formats/ta/cob"
	"github.com/trowel/trowel/internal/testkit"
)

func compileScript(t *testing.T, path string, options trowel.Options) (data []byte, err error) {
	tree := testkit.Must(trowel.NewTree(options))
	defer tree.Close()
	_, err = trowel.Encode(t.Context(), []*trowel.Node{testkit.Must(tree.Open(path))}, "ta-cob", "new.cob", trowel.WriteOptions{
		Put: func(_ string, content *io.SectionReader) (err error) {
			data, err = io.ReadAll(content)
			return err
		}})
	return data, err
}

func TestScriptIsEditedAsSource(t *testing.T) {
	const script = "/Mods/dig.ufo/scripts/digger.cob"
	options := editable
	options.Exclude = []string{"Movies"}
	d := newDesk(t, "demo.iso", options, "demo.iso", demo())
	source := d.raw("work" + script + ".bos")

	d.write("work"+script+".bos", "// Mine.\r\n"+strings.ReplaceAll(source, "\n", "\r\n"))
	testkit.Must(d.rebuild("same.iso", trowel.WriteOptions{}))
	if !bytes.Equal(d.read("same.iso"+script), d.read("demo.iso"+script)) {
		t.Error("a comment changed the script")
	}

	const added = "\nWave()\n{\n\tsleep 77;\n}\n"
	d.write("work"+script+".bos", source+added)
	testkit.Must(d.rebuild("new.iso", trowel.WriteOptions{}))
	testkit.Must(trowel.Replace(t.Context(), open(t, d.at("demo.iso"+script)),
		open(t, d.at("work"+script+".bos")), d.at("replaced.iso"), trowel.ReplaceOptions{}))
	for _, disc := range []string{"new.iso", "replaced.iso"} {
		if got := string(export(t, open(t, d.at(disc+script)), "bos")[0]); got != source+added {
			t.Errorf("in %s it is\n%s", disc, got)
		}
	}

	d.write("work"+script+".bos", "Create()\n{\n\tslep 1;\n}")
	d.refuses("bad.iso", trowel.WriteOptions{}, "digger.cob.bos:3:2: expected a statement")
}

func TestIncludesAreFoundAsTheirAuthorsWroteThem(t *testing.T) {
	dir := t.TempDir()
	const source = "piece base; // caf\u00E9\n#include \"..\\Anim3D\\walk.bos\"\n#include \"types.h\"\nCreate() { sleep STEP + TYPE; }\n"
	testkit.Write(t, dir, "mod/anim3d/WALK.BOS", []byte("#include \"step.h\" // caf\xE9\r\n\x1A"))
	testkit.Write(t, dir, "mod/anim3d/step.h", []byte("#define STEP 5"))
	header := testkit.Write(t, dir, "game/scripts/TYPES.H", []byte("#define TYPE 6"))
	plain := testkit.Write(t, dir, "plain.bos", []byte("piece base; Create() { sleep 5 + 6; }"))
	want := testkit.Must(compileScript(t, plain, trowel.Options{}))
	wide := testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source))
	for _, saved := range []string{source, "\uFEFF" + source, wide} {
		path := testkit.Write(t, dir, "mod/scripts/a.bos", []byte(saved))
		for _, with := range []string{header, filepath.Dir(header), filepath.Join(dir, "game")} {
			if got, err := compileScript(t, path, trowel.Options{With: []string{with}}); !bytes.Equal(got, want) {
				t.Errorf("with %s: %v", with, err)
			}
		}
		_, err := compileScript(t, path, trowel.Options{})
		if err == nil || !strings.Contains(err.Error(), `a.bos:3:1: the include "types.h"`) {
			t.Errorf("without the header: %v", err)
		}
	}
}

func TestScriptWithoutStructureGivesItsListing(t *testing.T) {
	var p cob.Program
	p.Begin("Create")
	p.Emit("jump", 5)
	p.Emit("sleep", 1)
	p.Emit("return", 0)
	dir := t.TempDir()
	source := export(t, open(t, testkit.Write(t, dir, "a.cob", p.Bytes())), "bos")[0]
	if !bytes.Contains(source, []byte("the jump at word 0 fits no")) || !bytes.Contains(source, []byte("jump L5")) {
		t.Errorf("it is\n%s", source)
	}
	_, err := compileScript(t, testkit.Write(t, dir, "a.bos", source), trowel.Options{})
	if err == nil || !strings.Contains(err.Error(), "is a listing") {
		t.Errorf("compiling it gives %v", err)
	}
}

var realScripts = flag.String("scripts", "", "a checkout of mirddes/TotalAnnihilation2, whose scripts are compiled and decompiled")

func TestRealScripts(t *testing.T) {
	if *realScripts == "" {
		t.Skip("it needs -scripts DIR")
	}
	at := func(name string) string { return filepath.Join(*realScripts, name) }
	for line := range bytes.Lines(testkit.CorpusFile(t, "../cases/bos-pairs.jsonl")) {
		var pair struct {
			BOS, COB string
			With     []string
		}
		if err := json.Unmarshal(line, &pair); err != nil {
			t.Fatal(err)
		}
		options := trowel.Options{Set: map[string]string{"dialect": "scriptor"}}
		if strings.HasPrefix(pair.BOS, "ota/") {
			options.Set["dialect"] = "cavedog"
		}
		for _, header := range pair.With {
			options.With = append(options.With, at(header))
		}
		if got, err := compileScript(t, at(pair.BOS), options); !bytes.Equal(got, readFile(at(pair.COB))) {
			t.Errorf("%s differs: %v", pair.BOS, err)
		}
	}
	all, same, dir := testkit.Must(filepath.Glob(at("*/scripts/*.[cC][oO][bB]"))), 0, t.TempDir()
	for _, path := range all {
		source := export(t, open(t, path), "bos")[0]
		got, _ := compileScript(t, testkit.Write(t, dir, "a.bos", source), trowel.Options{})
		if bytes.Equal(got, readFile(path)) {
			same++
		}
	}
	if t.Logf("%d of %d come back", same, len(all)); same == 0 || same*100 < len(all)*99 {
		t.Fail()
	}
}

package verify_test

import (
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/sample"
	"github.com/trowel/trowel/internal/testkit"
)

// digger returns a whole mod of one unit, with the model, script and textures of the sample's.
func digger(t testing.TB) files {
	var disc bytes.Buffer
	testkit.Must(0, sample.Write(&disc))
	root := files{"demo.iso": disc.Bytes()}.open(t, "demo.iso")
	archive := testkit.Must(root.Open(testkit.Must(fs.Glob(root.FS(), "*/*.ufo"))[0])).FS()
	read := func(glob string) []byte {
		return testkit.Must(fs.ReadFile(archive, testkit.Must(fs.Glob(archive, glob))[0]))
	}
	return files{
		"Units/DIG.FBI":          []byte("[UNITINFO]{UnitName=Dig; Objectname=DIG; Corpse=wreck; Weapon1=Gun;}"),
		"objects3d/dig.3do":      read("objects3d/dig*.3do"),
		"scripts/dig.cob":        read("scripts/dig*.cob"),
		"textures/all.gaf":       read("textures/dig.gaf"),
		"textures/logos.gaf":     read("textures/logos.gaf"),
		"unitpicE/dig.PCX":       read("unitpics/dig*.pcx"),
		"weapons/guns.tdf":       []byte("[GUN]{model=dig;}"),
		"features/dead/dead.tdf": []byte("[WRECK]{object=dig; featuredead=heap;} [heap]{featuredead=wreck;}"),
	}
}

func TestAllThatAModLacksIsNamed(t *testing.T) {
	whole := digger(t)
	wantFindings(t, verify(t, whole.open(t, "."), nil)[0], "good")
	for _, c := range []struct{ path, content, want string }{
		{"scripts/dig.cob", "", "Units/DIG.FBI: its script scripts/Dig.cob is missing"},
		{"unitpicE/dig.PCX", "", "its picture"},
		{"weapons/guns.tdf", "", "its Weapon1, Gun, is defined in no file"},
		{"features/dead/dead.tdf", "", "its Corpse, wreck"},
		{"textures/all.gaf", "", "objects3d/dig.3do: no GAF"},
		{"weapons/guns.tdf", "[gun]{model=shell;}", "weapons/guns.tdf: for [gun], the model objects3d/shell.3do is missing"},
		{"features/dead/dead.tdf", "[wreck]{featuredead=heap;}", "the featuredead of [wreck], heap"},
		{"Units/DIG.FBI", "[UNITINFO]{UnitName=Dig; Objectname=other;}", "its model objects3d/other.3do is missing"},
		{"scripts/dig.cob", strings.Replace(string(whole["scripts/dig.cob"]), "leg", "log", 1), "DIG.3do lacks: "},
		{"unitpicE/dig.PCX", "\x89PNG", "unitpicE/dig.PCX: it cannot be read as a PCX picture"},
		{"weapons/wide.tdf", "\xFF\xFE[\x00a\x00]\x00{\x00}\x00", "weapons/wide.tdf: it is in UTF-16"},
		{"weapons/more.tdf", "[a]{ID=7;} [b]{ID=8;} [c]{id=07;}", "weapons/more.tdf: [c] has the ID 7, as [a] does"},
	} {
		mod := whole.with(c.path, append([]byte(nil), c.content...))
		wantFindings(t, verify(t, mod.open(t, "."), nil)[0], "wrong", c.want)
	}
}

// pixel is a PCX picture of one pixel with so many planes of 8 bits. With one, it is grey.
func pixel(planes byte) []byte {
	return testkit.Little("\x0A\x05\x00\x08", make([]byte, 61), planes, uint16(2), make([]byte, 60+2*planes))
}

func TestAPictureUnlikeTheGamesIsWarnedOf(t *testing.T) {
	whole := digger(t)
	if v := verify(t, whole.open(t, "."), nil)[0]; has(v, "warning", "dig.PCX") {
		t.Errorf("%+v", v)
	}
	for planes, want := range map[byte]string{1: "its palette is not the game's", 3: "8 bits a pixel"} {
		if v := verify(t, whole.with("unitpicE/dig.PCX", pixel(planes)).open(t, "."), nil)[0]; !has(v, "warning", want) {
			t.Errorf("%+v", v)
		}
	}
}

func TestAModBelowTheTopOfAnArchiveIsWrong(t *testing.T) {
	const want = "mods/dig: the game looks for units and models only at the top"
	outer := files{}
	for path, data := range digger(t) {
		outer["mods/dig/"+path] = data
	}
	wantFindings(t, verify(t, outer.open(t, "."), nil)[0], "good")
	wantFindings(t, verify(t, files{"a.zip": outer.zip(0)}.open(t, "a.zip"), nil)[0], "good")
	archive := t.TempDir() + "/a.ufo"
	written := testkit.Must(trowel.Pack(t.Context(), outer.open(t, "."), "ta-hpi", archive, trowel.WriteOptions{}))
	if warnings := strings.Join(written.Changes[0].Warnings, "\n"); !strings.Contains(warnings, want) {
		t.Errorf("pack warns %q", warnings)
	}
	wantFindings(t, verify(t, files{"a.ufo": testkit.Must(os.ReadFile(archive))}.open(t, "a.ufo"), nil)[0], "wrong", want)
}

func TestOnlyTheNamedGameSuppliesTheRest(t *testing.T) {
	whole, dir := digger(t), t.TempDir()
	pack := func(f files, name string) string {
		written := testkit.Must(trowel.Pack(t.Context(), f.open(t, "."), "ta-hpi", dir+"/"+name, trowel.WriteOptions{}))
		return strings.Join(written.Changes[0].Warnings, "\n")
	}
	if warnings := pack(files{"textures/all.gaf": whole["textures/all.gaf"]}, "game.hpi"); warnings != "" {
		t.Error(warnings)
	}
	if warnings := pack(whole.with("textures/all.gaf", nil), "mod.ufo"); !strings.Contains(warnings, "objects3d/dig.3do: no GAF") {
		t.Errorf("pack warns %q", warnings)
	}
	check := func(with ...string) trowel.Verification {
		tree := testkit.Must(trowel.NewTree(trowel.Options{With: with}))
		defer tree.Close()
		return verify(t, testkit.Must(tree.Open(dir+"/mod.ufo")), nil)[0]
	}
	wantFindings(t, check(), "wrong", "no GAF")
	wantFindings(t, check(dir), "good")
	wantFindings(t, check(dir+"/game.hpi"), "good")
}

// triangle is a model of one piece, named "a", whose only face has three corners and the texture "a".
func triangle() []byte {
	const piece, vertices, face, corners = 52, 36, 32, 6
	const cornersAt, nameAt = piece + vertices + face, piece + vertices + face + corners
	return testkit.Little(1, 3, 1, -1, 0, 0, 0, nameAt, 0, piece, piece+vertices, 0, 0,
		0, 0, 0, 9, 0, 0, 0, 9, 0,
		0, 3, 0, cornersAt, nameAt, 0, 0, 0,
		"\x00\x00\x01\x00\x02\x00a\x00")
}

func TestFacesThatTheGameDoesNotDrawAreWarnedOf(t *testing.T) {
	v := verify(t, files{"objects3d/a.3do": triangle()}.open(t, "."), nil)[0]
	if !has(v, "warning", "unless it has four corners, and it has 1, in a") {
		t.Errorf("%+v", v)
	}
}

// FuzzMod replaces one file of a mod whose files are all tiny.
func FuzzMod(f *testing.F) {
	// Its one entry, "a", has a frame of one pixel.
	textures := testkit.Little(0x10100, 1, 0, 16, uint16(1), uint16(1), 0, "a", make([]byte, 31), 64, 0,
		uint16(1), uint16(1), 0, 9, 0, 88, 0, "\x07")
	// It has no functions, and one piece, "a".
	script := testkit.Little(4, 0, 1, 0, 0, 0, 44, 44, 44, 44, 48, 48, "a\x00")
	whole := files{
		"units/dig.fbi":          []byte("[UNITINFO]{UnitName=Dig; Objectname=DIG; Corpse=wreck; Weapon1=Gun;}"),
		"objects3d/dig.3do":      triangle(),
		"scripts/dig.cob":        script,
		"textures/all.gaf":       textures,
		"unitpics/dig.pcx":       pixel(1),
		"weapons/guns.tdf":       []byte("[GUN]{model=dig;}"),
		"features/dead/dead.tdf": []byte("[WRECK]{object=dig; featuredead=heap;} [heap]{featuredead=wreck;}"),
	}
	if v := testkit.Must(trowel.Verify(f.Context(), whole.open(f, "."), trowel.VerifyOptions{})).Verifications[0]; v.Verdict != "good" {
		f.Fatalf("the seeds are no whole mod: %+v", v)
	}
	paths := whole.paths()
	for n, path := range paths {
		f.Add(uint8(n), whole[path])
	}
	f.Fuzz(func(t *testing.T, n uint8, data []byte) {
		mod := whole.with(paths[int(n)%len(paths)], data)
		for _, v := range verify(t, mod.open(t, "."), nil) {
			if has(v, "unchecked", "internal error") {
				t.Errorf("%+v", v)
			}
		}
	})
}

package whole_test

import (
	"encoding/json"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/model"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/render"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// A blenderJob is a GLB, and the Python that edits it.
type blenderJob struct {
	File string `json:"file"`
	Edit string `json:"edit"`
}

const (
	digger    = "objects3d/digger.3do"
	diggerGLB = "work/" + digger + ".glb"
)

func diggerDesk(t *testing.T) desk {
	mod := desk{T: t, dir: filepath.Dir(testkit.Write(t, t.TempDir(), "demo.iso", demo()))}.read("demo.iso/Mods/dig.ufo")
	return newDesk(t, "dig.ufo", trowel.ConvertOptions{}, "dig.ufo", mod)
}

// pieces returns those of a model by their names.
func (d desk) pieces(name string) map[string]*model.Piece {
	var stored struct{ Pieces []*model.Piece }
	json.Unmarshal(export(d, open(d, d.at(name)), "json")[0], &stored)
	byName := map[string]*model.Piece{}
	for all := stored.Pieces; len(all) > 0; all = append(all[1:], all[0].Children...) {
		byName[all[0].Name] = all[0]
	}
	return byName
}

// looksLike compares the renders of a game's model and of a GLB, from all round.
func (d desk) looksLike(name, glb string) {
	d.Helper()
	scene := func(data []byte) []geom.Placed {
		m := testkit.Must(importer.Model(format.FromBytes("a.glb", data, format.Env{})))
		return geom.Flatten(m, geom.Pose(m, nil, 0))
	}
	got, want := scene(export(d, open(d, d.at(name)), "glb")[0]), scene(d.read(glb))
	for _, view := range []render.View{{Yaw: 35, Pitch: 25}, {Yaw: 215, Pitch: 25}, {Yaw: 120, Pitch: -40}} {
		view.Size = 96
		frame := render.Bounds(want)
		if off := unlike(render.Draw(got, frame, view), render.Draw(want, frame, view)); off > 0.01 {
			d.Errorf("from %+v, %.1f%% of %s is not like %s", view, 100*off, name, glb)
		}
	}
}

// unlike returns the share of what two pictures show in which they differ by more than a palette's colours do.
func unlike(a, b *image.NRGBA) float64 {
	shown, different := 0, 0
	for i := 0; i < len(a.Pix); i += 4 {
		apart := 0
		for channel := i; channel < i+4; channel++ {
			apart = max(apart, int(a.Pix[channel])-int(b.Pix[channel]), int(b.Pix[channel])-int(a.Pix[channel]))
		}
		if a.Pix[i+3] > 0 || b.Pix[i+3] > 0 {
			shown++
		}
		if apart >= 90 {
			different++
		}
	}
	if shown == 0 { // two blank pictures prove nothing
		return 1
	}
	return float64(different) / float64(shown)
}

const threeEdits = `
objects["head"].location.z += 2
flare = objects.new("flare", None)
flare.parent, flare.location = objects["trowel"], (1, -2, 3)
bpy.context.scene.collection.objects.link(flare)
delete_faces("body", lambda face: face.normal.y < -0.9)`

// TestBlender starts it once for all cases, as it starts slowly.
func TestBlender(t *testing.T) {
	t.Parallel()
	testkit.Tool(t, "blender")
	var jobs []blenderJob
	edited := func(edit string) desk {
		d := diggerDesk(t)
		jobs = append(jobs, blenderJob{d.at(diggerGLB), edit})
		return d
	}
	const atRest = `assert not any(thing.animation_data and thing.animation_data.action for thing in objects)`
	const asShown, inSeveralFiles = `; options["export_current_frame"] = True`, `; options["export_format"] = "GLTF_SEPARATE"`
	untouched := []desk{edited(atRest), edited(`show_clip("walk", 5)` + asShown), edited(`show_clip("walk", 0)`)}
	const applyAll = `bpy.ops.object.select_all(action="SELECT"); bpy.ops.object.transform_apply(location=False)`
	untouched = append(untouched, edited(applyAll))
	for _, folder := range []string{"models", "spring", "tll"} {
		d := desk{t, t.TempDir(), "mod"}
		os.CopyFS(d.at("mod"), os.DirFS(testkit.Corpus(t, "total-annihilation/"+folder)))
		for _, name := range outputs(convert(t, d.at("mod"), d.at("work"), trowel.ConvertOptions{To: []string{"glb"}})) {
			if strings.HasSuffix(name, ".glb") {
				jobs = append(jobs, blenderJob{d.at("work/" + name), ""})
			}
		}
		untouched = append(untouched, d)
	}
	three := edited(threeEdits + inSeveralFiles)
	posed := edited(`show_clip("walk", 7)` + asShown + threeEdits)
	bent := edited(`objects["body"].scale = (-1, 2, 1); objects["hat"].rotation_quaternion = (0.9, 0.3, 0, 0)` + "\n" +
		`delete_faces("larm", lambda face: face.index == 0)`)
	if len(jobs) < 40 {
		t.Fatalf("there are only %d models", len(jobs))
	}
	list := testkit.Write(t, t.TempDir(), "jobs.json", testkit.Must(json.Marshal(jobs)))
	testkit.Run(t, "blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python", "testdata/blender.py", "--", list)

	for _, d := range untouched {
		d.staysTheSame()
	}
	three.hasTheThreeEdits()
	posed.hasTheThreeEdits()
	testkit.Must(bent.rebuild("new.ufo", trowel.WriteOptions{}))
	bent.looksLike("new.ufo/"+digger, diggerGLB)
	if len(bent.read("new.ufo/textures/digger.gaf")) == 0 {
		t.Error("the baked pictures are not in the archive")
	}
}

func (d desk) staysTheSame() {
	out := "new" + filepath.Ext(d.source)
	written, err := d.rebuild(out, trowel.WriteOptions{})
	if err != nil {
		d.Fatal(err)
	}
	for _, change := range written.Changes {
		if len(change.From) > 0 {
			d.Errorf("an untouched trip changed %s: %+v", change.Path, change)
		}
	}
	filepath.WalkDir(d.at(d.source), func(path string, entry fs.DirEntry, _ error) error {
		below := strings.TrimPrefix(path, d.at(d.source))
		if !entry.IsDir() && !slices.Equal(d.read(d.source+below), d.read(out+below)) {
			d.Errorf("%s has other bytes", d.source+below)
		}
		return nil
	})
}

func (d desk) hasTheThreeEdits() {
	written := testkit.Must(d.rebuild("new.ufo", trowel.WriteOptions{}))
	want := d.pieces("dig.ufo/" + digger)
	want["head"].Origin[1] += 2 << 16
	want["trowel"].Children = []*model.Piece{{Name: "flare", Origin: model.Point{1 << 16, 3 << 16, -2 << 16}, Selection: -1,
		Vertices: []model.Point{{}}, Faces: []model.Face{}}}
	want["body"].Faces = want["body"].Faces[1:]
	if got := d.pieces("new.ufo/" + digger); !reflect.DeepEqual(got["base"], want["base"]) || len(written.Changes) != 2 {
		d.Errorf("the changes %+v give\n%s\nwant\n%s", written.Changes,
			testkit.Must(json.Marshal(got["base"])), testkit.Must(json.Marshal(want["base"])))
	}
}

func TestATankFromBlenderBecomesAUnit(t *testing.T) {
	d := desk{T: t, dir: t.TempDir()}
	testkit.Write(t, d.dir, "tank.glb", testkit.CorpusFile(t, "../cases/new-unit/tank.glb"))
	tank := openUnder(t, trowel.Options{Set: map[string]string{"reduce": "nearest"}}, d.at("tank.glb"))
	written := testkit.Must(trowel.Encode(t.Context(), []*trowel.Node{tank}, "ta-model", d.at("unit/tank.3do"), trowel.WriteOptions{}))
	testkit.WantEqual(t, "the outputs", written.Outputs, d.at("unit/tank.3do"), d.at("unit/tank.gaf"))
	d.looksLike("unit/tank.3do", "tank.glb")

	pieces := d.pieces("unit/tank.3do")
	base, flare := pieces["base"], pieces["base"].Children[0].Children[0].Children[0]
	turret := pieces["turret"]
	if len(turret.Faces) != 6 || turret.Origin != (model.Point{0, 7 << 16, 4 << 16}) || flare.Name != "flare" || len(flare.Vertices) != 1 {
		t.Errorf("the turret is %+v, and the flare %+v", turret, flare)
	}
	for _, corner := range base.Faces[base.Selection].Corners {
		testkit.WantNear(t, "the plate's height", media.Vec3{float32(base.Vertices[corner][1] + base.Origin[1])}, media.Vec3{}, 0)
	}
}

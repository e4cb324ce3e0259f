package whole_test

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func TestBodiesThroughBlender(t *testing.T) {
	t.Parallel()
	testkit.Tool(t, "blender")
	var jobs []blenderJob
	edited := func(edits map[string]string) desk {
		d := desk{t, t.TempDir(), "game"}
		os.CopyFS(d.at("game"), os.DirFS(testkit.Corpus(t, "aitd/body")))
		convert(t, d.at("game"), d.at("work"), trowel.ConvertOptions{Editable: true})
		for name, edit := range edits {
			jobs = append(jobs, blenderJob{d.at("work/" + name + ".glb"), edit})
		}
		return d
	}
	untouched := edited(map[string]string{"arm.body": "", "arm2.body": "", "materials.body": ""})
	const withLines = "options.update(use_mesh_edges=True, use_mesh_vertices=True)\n"
	const widen = "for vertex in bpy.data.meshes[0].vertices: vertex.co.x *= 2"
	whole := edited(map[string]string{"arm.body": withLines, "materials.body": withLines})
	widened := edited(map[string]string{"arm.body": withLines + widen})
	list := testkit.Write(t, t.TempDir(), "jobs.json", testkit.Must(json.Marshal(jobs)))
	testkit.Run(t, "blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python", "testdata/blender.py", "--", list)

	untouched.staysTheSame()
	whole.staysTheSame()
	testkit.Must(widened.rebuild("new", trowel.WriteOptions{}))
	then, now := widened.corners("game/arm.body"), widened.corners("new/arm.body")
	for c := range then {
		if c.at[geom.X] *= 2; !slices.ContainsFunc(slices.Collect(maps.Keys(now)), c.isNear) {
			t.Errorf("the widened arm has no corner %+v", c)
		}
	}
}

type bodyCorner struct {
	at       media.Vec3
	group    uint16
	material string
}

func (c bodyCorner) isNear(other bodyCorner) bool {
	return c.group == other.group && c.material == other.material && geom.Near(c.at, other.at, 0.001)
}

func (d desk) corners(name string) map[bodyCorner]bool {
	model := testkit.Must(testkit.Must(open(d, d.at(name)).Parts())[0].Decode()).(*media.Model)
	all := make(map[bodyCorner]bool)
	for _, p := range model.Nodes[0].Mesh.Primitives {
		for i, at := range p.Positions {
			all[bodyCorner{at, p.Joints[i], p.Material.Name}] = true
		}
	}
	return all
}

func TestOnlyWhatCanBeWrittenIsOfferedOfAloneInTheDark(t *testing.T) {
	made := outputs(convert(t, testkit.Corpus(t, "aitd/game"), t.TempDir(), trowel.ConvertOptions{Editable: true}))
	has := func(prefix string) bool {
		return slices.ContainsFunc(made, func(name string) bool { return strings.HasPrefix(name, prefix) })
	}
	if !has("LISTBODY.PAK/") || !has("CAMERA00.PAK/") || has("ETAGE00") {
		t.Errorf("the outputs are %q", made)
	}
}

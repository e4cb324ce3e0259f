package whole_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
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
	whole := edited(map[string]string{"arm.body": withLines, "materials.body": withLines})
	widened := edited(map[string]string{"arm.body": withLines + "for vertex in bpy.data.meshes[0].vertices: vertex.co.x *= 2"})
	list := testkit.Write(t, t.TempDir(), "jobs.json", testkit.Must(json.Marshal(jobs)))
	testkit.Run(t, "blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python", "testdata/blender.py", "--", list)

	untouched.staysTheSame()
	whole.staysTheSame()
	testkit.Must(widened.rebuild("new", trowel.WriteOptions{}))
	widened.looksLike("new/arm.body", "work/arm.body.glb")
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

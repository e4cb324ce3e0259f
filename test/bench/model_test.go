//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/hpi"
	"github.com/trowel/trowel/internal/testkit"
)

// modOf packs copies of a real mod's models and of the sample's, with their textures and scripts.
// Bytes after its end make each copy different, since equal files are decoded once.
func modOf(b *testing.B, count int) string {
	ours := testkit.Must(openSample(b).Open("Mods/dig.ufo")).FS()
	var members []format.Member
	var units [][2][]byte
	for _, mod := range []fs.FS{os.DirFS(testkit.Corpus(b, "total-annihilation/tll")), ours} {
		for _, name := range testkit.Must(fs.Glob(mod, "textures/*")) {
			members = append(members, format.MemberOf(name, testkit.Must(fs.ReadFile(mod, name))))
		}
		for _, name := range testkit.Must(fs.Glob(mod, "objects3d/*")) {
			script, _ := fs.ReadFile(mod, "scripts/"+strings.TrimSuffix(path.Base(name), ".3do")+".cob") // only some have one
			units = append(units, [2][]byte{testkit.Must(fs.ReadFile(mod, name)), script})
		}
	}
	for n := range count {
		model, script := units[n%len(units)][0], units[n%len(units)][1]
		members = append(members, format.MemberOf(fmt.Sprintf("objects3d/%d.3do", n), testkit.Bytes(model, n)))
		if script != nil {
			members = append(members, format.MemberOf(fmt.Sprintf("scripts/%d.cob", n), script))
		}
	}
	return testkit.Write(b, b.TempDir(), "mod.ufo", testkit.Must(testkit.Pack(hpi.Format, members)).Data)
}

func BenchmarkModels600(b *testing.B) {
	const count = 600
	binary, mod := buildTrowel(b), modOf(b, count)
	for b.Loop() {
		out := b.TempDir()
		took := measure(b, binary, "convert", mod, "--to", "glb", "-j", "2", "-o", out)
		textured := 0
		for _, file := range testkit.Must(filepath.Glob(out + "/objects3d/*.glb")) {
			if bytes.Contains(testkit.Must(os.ReadFile(file)), []byte("image/png")) {
				textured++
			}
		}
		if textured != count {
			b.Fatalf("%d models have textures", textured)
		}
		b.ReportMetric(count/took.wall.Seconds(), "models/s")
		b.ReportMetric(count/took.cpu.Seconds(), "models/cpu-s")
		b.ReportMetric(took.peakMB, "MB")
	}
}

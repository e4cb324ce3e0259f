package ta_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/ta/bos"
	"github.com/trowel/trowel/internal/formats/ta/cob"
	"github.com/trowel/trowel/internal/formats/ta/unitscript"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// The pieces of soldier, as its scripts number them, and the axes.
const (
	arm, head = 0, 1
	x, y, z   = 0, 1, 2
	quarter   = 1 << 14
)

func push(values ...int) (code []int) {
	for _, v := range values {
		code = append(code, 0x10021001, v)
	}
	return code
}

func op(code int, inline ...int) []int { return append([]int{0x10000000 + code}, inline...) }

var join = slices.Concat[[]int]

func turn(piece, axis, target, speed int) []int {
	return join(push(speed, target), op(0x02000, piece, axis))
}
func turnNow(piece, axis, target int) []int { return join(push(target), op(0x0C000, piece, axis)) }
func moveNow(piece, axis, units int) []int  { return join(push(units<<16), op(0x0B000, piece, axis)) }
func spin(piece, axis, speed int) []int     { return join(push(0, speed), op(0x03000, piece, axis)) }
func sleep(milliseconds int) []int          { return join(push(milliseconds), op(0x13000)) }

// A script returns after its code, or starts again if it repeats.
type script struct {
	name    string
	code    []int
	repeats bool
}

func cobOf(scripts ...script) []byte {
	var code, starts, offsets, text []byte
	var names []string
	for _, s := range scripts {
		start, end := len(code)/4, join(push(0), op(0x65000))
		if s.repeats {
			end = op(0x64000, start)
		}
		for _, word := range join(s.code, end) {
			code = append(code, le(word)...)
		}
		starts, names = le(starts, start), append(names, s.name)
	}
	tables := 44 + len(code)
	textAt := tables + 8*len(scripts) + 12
	for _, name := range append(names, "LARM", "head", "absent") {
		offsets, text = le(offsets, textAt+len(text)), le(text, name, byte(0))
	}
	return le(4, len(scripts), 3, len(code)/4, 2, 0, tables, tables+4*len(scripts), tables+8*len(scripts), 44, textAt,
		code, starts, offsets, text)
}

func scripted(t *testing.T, scripts ...script) (*media.Model, []string) {
	t.Helper()
	return files{"objects3d/a.3do": soldier.bytes(), "scripts/A.COB": cobOf(scripts...)}.model(t, "objects3d/a.3do")
}

// muzzle returns where the end of the arm is, from the shoulder's stored place. As it is stored, it points 9 units ahead.
func muzzle(m *media.Model, clip *media.Clip, at time.Duration) media.Vec3 {
	return geom.Sub(geom.Pose(m, clip, at)[2][3], media.Vec3{5, 7, 2})
}

func clipNames(m *media.Model) (names []string) {
	for _, clip := range m.Clips {
		names = append(names, clip.Name)
	}
	return names
}

func TestCreateGivesTheRestingPose(t *testing.T) {
	sum := join(push(7, 5), op(0x32000), push(3<<16), op(0x33000), op(0x23004, 1), op(0x21004, 1), op(0x0B000, arm, y))
	for name, c := range map[string]struct {
		code []int
		want media.Vec3
	}{
		"moves":           {join(moveNow(arm, x, 1), moveNow(arm, y, 2), moveNow(arm, z, 3)), media.Vec3{-1, 2, 12}},
		"a heading":       {turnNow(arm, y, quarter), media.Vec3{9, 0, 0}},
		"a pitch":         {turnNow(arm, x, quarter), media.Vec3{0, -9, 0}},
		"X before Y":      {join(turnNow(arm, y, quarter), turnNow(arm, x, quarter/2)), media.Vec3{6.364, -6.364, 0}},
		"arithmetic":      {sum, media.Vec3{0, 6, 9}},
		"a slow arrival":  {join(sleep(40_000), turn(arm, y, -quarter, quarter)), media.Vec3{-9, 0, 0}},
		"an absent piece": {join(turnNow(2, y, quarter), turnNow(77, y, quarter)), media.Vec3{0, 0, 9}},
	} {
		m, warnings := scripted(t, script{name: "Create", code: c.code})
		testkit.WantNear(t, "after "+name+", the muzzle", muzzle(m, nil, 0), c.want, 0.01)
		testkit.WantEqual(t, "clips and warnings", append(clipNames(m), warnings...))
	}
	m, _ := scripted(t, script{name: "Create", code: turnNow(arm, z, quarter)})
	testkit.WantNear(t, "after a roll, the arm's top", geom.Pose(m, nil, 0)[1][geom.Y], media.Vec3{1, 0, 0}, 0.01)
}

func TestEveryClipIsBaked(t *testing.T) {
	heading := join(op(0x22000), op(0x22000), push(4*quarter), op(0x21002, 0), op(0x02000, arm, y), op(0x11000, arm, y))
	m, warnings := scripted(t,
		script{name: "Create", code: spin(head, y, 2*quarter)},
		script{name: "Activate", code: turn(arm, x, -quarter, quarter)},
		script{name: "Deactivate", code: turn(arm, x, 0, 2*quarter)},
		script{"StartMoving", join(moveNow(arm, y, 1), sleep(200), moveNow(arm, y, 0), sleep(400)), true},
		script{name: "AimPrimary", code: heading},
		script{name: "FirePrimary", code: join(moveNow(arm, z, -2), sleep(100), moveNow(arm, z, 0))},
		script{name: "StartBuilding", code: turn(arm, y, -quarter, quarter)},
		script{name: "StopBuilding", code: turn(arm, y, 0, quarter)})
	testkit.WantEqual(t, "clips and warnings", append(clipNames(m), warnings...), "idle", "open", "close", "walk", "aim", "fire", "build")
	if t.Failed() {
		return
	}
	idle, open, shut, walk, aim, fire, build := &m.Clips[0], &m.Clips[1], &m.Clips[2], &m.Clips[3], &m.Clips[4], &m.Clips[5], &m.Clips[6]
	testkit.WantEqual(t, "loops", []bool{idle.Loop, walk.Loop, open.Loop}, true, true, false)
	testkit.WantEqual(t, "periods", []time.Duration{idle.Duration(), walk.Duration()}, 2*time.Second, 600*time.Millisecond)
	testkit.WantNear(t, "half open", muzzle(m, open, time.Second/2), media.Vec3{0, 6.364, 6.364}, 0.01)
	testkit.WantNear(t, "open", muzzle(m, open, time.Hour), media.Vec3{0, 9, 0}, 0.01)
	testkit.WantNear(t, "about to close", muzzle(m, shut, 0), media.Vec3{0, 9, 0}, 0.01)
	testkit.WantNear(t, "closed", muzzle(m, shut, time.Hour), media.Vec3{0, 0, 9}, 0.01)
	testkit.WantNear(t, "aimed", muzzle(m, aim, time.Hour), media.Vec3{6.364, 0, 6.364}, 0.01)
	testkit.WantNear(t, "recoiling", muzzle(m, fire, 2*time.Second/30), media.Vec3{6.364, 0, 4.364}, 0.01)
	testkit.WantNear(t, "building", muzzle(m, build, 31*time.Second/30), media.Vec3{-9, 0, 0}, 0.01)
}

func TestEachWeaponHasItsClips(t *testing.T) {
	for _, weapons := range [][]string{{"Primary", "Secondary", "Tertiary"}, {"Weapon1", "Weapon2", "Weapon3"}} {
		var scripts []script
		for n, name := range weapons {
			scripts = append(scripts,
				script{name: "Aim" + name, code: moveNow(arm, y, n+1)},
				script{name: "Fire" + name, code: moveNow(arm, z, -n-1)})
		}
		m, warnings := scripted(t, scripts...)
		if testkit.WantEqual(t, "clips", append(clipNames(m), warnings...), "aim", "fire", "aim2", "fire2", "aim3", "fire3"); t.Failed() {
			return
		}
		testkit.WantNear(t, "the second, aimed", muzzle(m, &m.Clips[2], time.Hour), media.Vec3{0, 2, 9}, 0.01)
		testkit.WantNear(t, "the third, fired", muzzle(m, &m.Clips[5], time.Hour), media.Vec3{0, 3, 6}, 0.01)
	}
}

func TestScriptOfAnotherVersionIsRead(t *testing.T) {
	data := patched(cobOf(script{name: "Create", code: moveNow(arm, y, 2)}), 0, 7)
	all := files{"objects3d/a.3do": soldier.bytes(), "scripts/a.cob": data, "other": patched(data, 28, 0)}
	ids := []string{all.open(t, "scripts/a.cob").Identify().ID(), all.open(t, "other").Identify().ID()}
	testkit.WantEqual(t, "formats with the usual layout and without", ids, "ta-cob", "unknown")
	m, _ := all.model(t, "objects3d/a.3do")
	testkit.WantNear(t, "the muzzle", muzzle(m, nil, 0), media.Vec3{0, 2, 9}, 0.01)
}

func TestHiddenPieceLeavesItsChildren(t *testing.T) {
	m, warnings := scripted(t, script{name: "Create", code: op(0x06000, arm)},
		script{name: "FirePrimary", code: join(op(0x05000, arm), sleep(100), op(0x06000, arm))})
	wantWarning(t, warnings, "hides every piece")
	testkit.WantNear(t, "the muzzle", muzzle(m, nil, 0), media.Vec3{0, 0, 9}, 0.01)
	count := func(at time.Duration) int { return len(geom.Flatten(m, geom.Pose(m, &m.Clips[0], at))) }
	testkit.WantEqual(t, "meshes at rest, firing and after", []int{len(shown(m)), count(50 * time.Millisecond), count(time.Hour)}, 1, 1, 0)
}

func TestAModelHiddenWholeIsShownAsStored(t *testing.T) {
	m, warnings := scripted(t, script{name: "Create", code: join(op(0x06000, arm), moveNow(arm, y, -50))},
		script{name: "Activate", code: turn(arm, x, quarter, quarter)})
	wantWarning(t, warnings, "hides every piece")
	testkit.WantNear(t, "the muzzle", muzzle(m, nil, 0), media.Vec3{0, 0, 9}, 0.01)
	opening := geom.Flatten(m, geom.Pose(m, &m.Clips[0], time.Second/2))
	testkit.WantEqual(t, "meshes at rest and opening", []int{len(shown(m)), len(opening)}, 1, 1)
}

func TestSignalEndsAThreadAndCallWaits(t *testing.T) {
	m, _ := scripted(t,
		script{name: "late", code: join(push(2), op(0x68000), sleep(500), moveNow(arm, x, 50))},
		script{name: "slow", code: join(sleep(200), moveNow(arm, y, 50))},
		script{name: "Create", code: join(op(0x61000, 0, 0), op(0x62000, 1, 0), moveNow(arm, y, 1), push(2), op(0x67000))})
	testkit.WantNear(t, "the muzzle", muzzle(m, nil, 0), media.Vec3{0, 1, 9}, 0.01)
}

func TestEndlessScriptCostsOnlyItsClip(t *testing.T) {
	for name, code := range map[string][]int{"busy": nil, "asleep": sleep(100), "calling itself": op(0x62000, 0, 0), "pushing": push(1)} {
		t.Run(name, func(t *testing.T) {
			m, warnings := scripted(t, script{"FirePrimary", code, true}, script{name: "Activate", code: turn(arm, x, quarter, quarter)})
			testkit.WantEqual(t, "clips", clipNames(m), "open")
			wantWarning(t, warnings, "FirePrimary never ends", `"fire"`)
		})
	}
}

func TestSpinOfAScriptThatPuffsForEverIsKept(t *testing.T) {
	m, warnings := scripted(t, script{"Activate", join(spin(arm, y, quarter), sleep(250)), true})
	testkit.WantEqual(t, "clips and warnings", append(clipNames(m), warnings...), "open")
}

func TestDamagedScriptCostsOnlyTheClips(t *testing.T) {
	m, err := files{"a.3do": soldier.bytes(), "a.cob": cobOf(script{name: "Create"})[:50]}.lossyModel(t, "a.3do")
	testkit.WantEqual(t, "materials", materials(m), "color_249")
	testkit.WantError(t, err, fault.ErrDamaged, "no clips", "a.cob")
}

func TestListingFollowsJumpsOverText(t *testing.T) {
	src := testkit.Source("a.cob", cobOf(script{name: "Create", code: join(op(0x64000, 4), []int{0x6C6C6548, 0x6F}, turnNow(head, z, -5))}))
	listing := strings.Join(strings.Fields(decode[*media.Text](t, unitscript.COB, src).Content), " ")
	const want = "Create: 0 jump L4 ; 2 words that never run L4: 4 push -5 6 turn-now head z-axis 9 push 0 11 return"
	if !strings.HasSuffix(listing, want) {
		t.Errorf("the listing is %q", listing)
	}
	testkit.WantEqual(t, "warnings", src.Warnings())
}

var busyScript = cobOf(script{name: "Create", code: join(spin(head, y, 99), op(0x61000, 1, 0))},
	script{"StartMoving", join(turn(arm, x, quarter, quarter), op(0x11000, arm, x), moveNow(arm, y, 1), sleep(100)), true})

func FuzzListing(f *testing.F) { testkit.Fuzz(f, unitscript.COB, busyScript) }

// The source that is written for a program must compile to a file that holds the same program.
func FuzzDecompile(f *testing.F) {
	const source = `piece base; static-var s;
		Create(a) { var b; while (s < 2) { if (a && get 4(b)) break; else turn base to x-axis <9> now; } for (;;) call-script B(~1); }
		B() { emit-sfx 256 | 1 from base; play-sound("x", rand(1, 2)); return; }`
	f.Add(busyScript)
	f.Add(testkit.Must(bos.Compile(&bos.File{Text: source}, bos.Options{Dialect: bos.Scriptor})).Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		program, err := cob.Read(testkit.Source("a.cob", data))
		if err != nil {
			return
		}
		source, err := bos.Decompile(program, bos.Options{})
		if err != nil {
			return
		}
		written := testkit.Must(bos.Compile(&bos.File{Text: source}, bos.Options{})).Bytes()
		again, err := cob.Read(testkit.Source("a.cob", written))
		if err == nil {
			err = bos.Compare(bos.Stripped(program), again)
		}
		if err != nil {
			t.Errorf("%v, from\n%s", err, source)
		}
	})
}

func FuzzMachine(f *testing.F) {
	f.Add(busyScript)
	f.Fuzz(func(t *testing.T, data []byte) {
		program, err := cob.Read(testkit.Source("a.cob", data))
		if err != nil {
			return
		}
		_, clips := program.Bake(t.Logf)
		for _, clip := range clips {
			if n := len(clip.Poses); n < 2 || n > 90*cob.TicksPerSecond {
				t.Errorf("%s has %d poses", clip.Name, n)
			}
		}
	})
}

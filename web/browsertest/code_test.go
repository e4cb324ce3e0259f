package browsertest

import (
	"path/filepath"
	"testing"
)

// openTangle shows a long function whose jumps need a goto.
func openTangle(t *testing.T) tab {
	branch := func(condition, from, to uint32) uint32 { return condition<<28 | 0x0A000000 | (to-from-2)&0xFFFFFF }
	const equal, unequal, calls = 0, 1, 80
	var code []uint32
	work := func() {
		for i := range uint32(calls) {
			code = append(code, 0xE5810000+4*(uint32(len(code))+i)) // a store
		}
	}
	// A loop with two ways in.
	code = append(code, 0xE3500000, branch(equal, 1, 2+calls))
	work()
	work()
	code = append(code, 0xE2522001, branch(unequal, 3+2*calls, 2))
	work()
	code = append(code, 0xE1A0F00E)
	write("tangle/program", programOf(code...))
	server, at := serve(filepath.Join(game, "tangle"))
	t.Cleanup(func() { stop(server) })
	return openAt(t, at, "program", "address=100")
}

// current is the text of the marked line, if it is in sight.
const current = `all(".code-line[aria-current=true]").filter((line) => {
	const [own, list] = [line.getBoundingClientRect(), $(".code").getBoundingClientRect()];
	return own.top >= list.top && own.bottom <= list.bottom;
}).map((line) => line.lastChild.textContent.trim().split(/\s+/).slice(0, 2).join(" ").replace(/ ;$/, "")).join()`

func TestLocalBranchesLandOnTheirLines(t *testing.T) {
	b := openTangle(t)
	const branch = `.code a[href$="address=248"]`
	for range 2 {
		b.click(branch)
		b.see(current, "loc_248:")
		b.see(`($(".code").scrollTop = 0, all(".code-line").some((line) => line.textContent.includes("beq")))`, true)
	}
	b.click(branch)
	b.see(current, "loc_248:")
	eval[any](b, "history.back()")
	b.see(current, "beq loc_248")
}

func TestPseudocodeKeepsThePlaceAndFollowsGoto(t *testing.T) {
	b := openTangle(t)
	b.see(`($(".code").scrollTop = 4000, all(".code-line")[0].dataset.line > 150)`, true)
	b.click("[value=pseudo]")
	b.see(`!$(".word") && `+current+` !== "" && $(".code-line[aria-current=true]").dataset.address > 0x400`, true)

	const jump = `all(".code a").find((link) => link.parentElement.textContent.includes("goto"))`
	b.see(`(`+jump+` || ($(".code").scrollTop -= 300, false)) && true`, true)
	label := eval[string](b, `{ const link = %s; link.click(); return link.textContent }`, jump)
	b.see(current, label+":")
}

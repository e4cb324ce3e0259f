package browsertest

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestFieldsMarkTheDecodedBytesOfADisc(t *testing.T) {
	for _, disc := range []string{"data.bin", "data-default.chd"} {
		b := openCorpus(t, "discs", disc)
		b.click("[role=tab][value=hex]")
		b.click(`[aria-label=Bytes] [value="1"]`)
		b.click(".bytes i:nth-child(3)")
		b.text(".bytes .marked", "01|5A|5A|5A|5A|5A")
		b.look("decoded")
		b.click(`[aria-label=Bytes] [value="0"]`)
		b.see(`text(".hex-row:first-child .bytes").startsWith("01 5A")`, false)
	}
}

func TestOffsetsAreReadAsTheyArePrinted(t *testing.T) {
	b := open(t, "demo.iso", "view=hex")
	enter := func(typed string) {
		b.see(`($("[aria-label=Offset]").select(), $("[aria-label=Offset]").focus(), true)`, true)
		b.press(typed + kb.Enter)
	}
	const row = ".hex-row:has(.cursor) .address"
	for _, c := range [][2]string{
		{"001000", "001000"}, {"8192", "002000"}, {"a00", "000A00"}, {"100,000", "0186A0"}, {"0x3000", "003000"},
	} {
		enter(c[0])
		b.text(row, c[1])
	}
	b.drag(".scrollbar", "left", 0, 200)
	b.text(row, "")
	enter("0x3000")
	b.text(row, "003000")
}

func TestBytesAreCopiedInRows(t *testing.T) {
	b := open(t, "own/pack.dat", "view=hex")
	b.text(".hex-row:first-child .letters", "····NOTE00.TXT··")
	x, y := b.point(".hex-row:first-child .bytes i:nth-child(13)", 0.1, 0.5)
	toX, toY := b.point(".hex-row:nth-child(2) .bytes i:nth-child(2)", 0.9, 0.5)
	left := []chromedp.MouseOption{chromedp.Button("left"), chromedp.ClickCount(1)}
	b.do(chromedp.MouseEvent("mousePressed", x, y, left...), chromedp.MouseEvent("mouseMoved", toX, toY, left...),
		chromedp.MouseEvent("mouseReleased", toX, toY, left...))
	b.see(`getSelection().toString().replaceAll("\n", "/")`, "58 54 00 00/00 00")
}

func TestFieldNamesKeepTheirEnds(t *testing.T) {
	b := open(t, "demo.iso", "view=hex")
	b.resize(960, 700)
	b.see(`all(".field > :last-child").length > 5 && all(".field > :last-child").every((end) =>
		end.scrollWidth <= end.clientWidth + 1 &&
		end.getBoundingClientRect().right <= end.parentElement.getBoundingClientRect().right + 1)`, true)
	b.see(`$(".hex").scrollWidth <= $(".hex").clientWidth &&
		box(".letters")[0] + box(".letters")[2] < box(".hex")[0] + box(".hex")[2]`, true)
	b.look("fields")
}

package browsertest

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const pending = ".pending"

// repainted returns a picture of the sample disc with a band of as many new colours as is asked.
func repainted(t *testing.T, path string, colours int) []byte {
	dir := t.TempDir()
	run(binary, "convert", "--quiet", demoDisc()+"/"+path, "--to", "png", "-o", dir)
	old := must(png.Decode(bytes.NewReader(must(os.ReadFile(must(filepath.Glob(dir + "/*.png"))[0])))))
	img := image.NewNRGBA(old.Bounds())
	draw.Draw(img, img.Rect, old, image.Point{}, draw.Src)
	for y := img.Rect.Dy() * 2 / 5; y < img.Rect.Dy()*3/5; y++ {
		for x := range img.Rect.Dx() {
			n := (x + y*img.Rect.Dx()) % colours
			img.Set(x, y, color.NRGBA{255, uint8(n % 32 * 255 / 31), uint8(n / 32 % 32 * 255 / 31), 255})
		}
	}
	return pngOf(img)
}

func scratch(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	check(os.WriteFile(path, data, 0o666))
	return path
}

// The same translation is made in the page alone and by the commands, and the discs are the same to the byte.
func TestAWholeTranslation(t *testing.T) {
	const readMe = "Alles hier ist gezeichnet.\nGrüße!\n"
	title := repainted(t, "Screens/title.imag", 1)
	work, catalogue := filepath.Join(t.TempDir(), "work"), filepath.Join(t.TempDir(), "demo.po")
	run(binary, "convert", "--quiet", "--editable", demoDisc(), "-o", work)
	check(os.WriteFile(filepath.Join(work, "Screens/title.imag.png"), title, 0o666))
	check(os.WriteFile(filepath.Join(work, "ReadMe.txt"), []byte(readMe), 0o666))
	run(binary, "strings", "--quiet", demoDisc(), "-o", catalogue)
	po := strings.NewReplacer(
		"msgid \"New game\"\nmsgstr \"\"", "msgid \"New game\"\nmsgstr \"Neues Spiel\"",
		"msgid \"Options\"\nmsgstr \"\"", "msgid \"Options\"\nmsgstr \"Menü\"",
		"msgid \"Welcome to the dig!\\n\"\nmsgstr \"\"", "msgid \"Welcome to the dig!\\n\"\nmsgstr \"Willkommen!\\n\"",
	).Replace(string(must(os.ReadFile(catalogue))))
	check(os.WriteFile(catalogue, []byte(po), 0o666))
	want := filepath.Join(t.TempDir(), "demo.iso")
	run(binary, "rebuild", "--quiet", demoDisc(), work, "--strings", catalogue, "--set", "charset=windows-1252", "-o", want)

	widths := []int64{360, 960, 1400}
	if staticTest != nil {
		widths = widths[:1] // its header has one button more
	}
	for _, width := range widths {
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			b := openAlone(t, demoDisc(), "")
			b.do(chromedp.EmulateViewport(width, 780))
			dir := b.downloads()
			b.see(`$(".gallery[data-done]") !== null`, true)
			b.look("gallery")
			b.fill("[aria-label=Search]", "dig")
			b.has(".matches[aria-busy=false]", "Welcome to the dig!")
			b.look("search")
			b.press(kb.Escape)

			b.click("[role=tab][value=strings]")
			b.fill(`[aria-label="Translation of Welcome to the dig!"]`, "Willkommen!")
			b.press(kb.Enter)
			b.fill(`[aria-label="Translation of New game"]`, "Ein neues Spiel")
			b.press(kb.Enter)
			b.has(".damage", "the room is 11 bytes")
			b.fill(`[aria-label="Translation of New game"]`, "Neues Spiel")
			b.press(kb.Enter + kb.Enter)
			b.see(`document.activeElement.ariaLabel`, "Translation of Options")
			b.fill(`[aria-label="Translation of Options"]`, "Menü")
			b.press(kb.Enter)
			b.has(".damage", "ASCII has no")
			b.look("strings")
			b.set("Character set", "windows-1252")
			b.text(".strings .bar .status", "3 of 7 strings translated")

			b.goTo("path=ReadMe")
			b.click("[aria-label=Change]")
			b.look("change")
			b.click(".menu [value=type]")
			b.fill("textarea", readMe)
			b.look("text")
			b.click("[value=apply]")
			b.has(".refusal", "the option “Charset”")
			b.see(`(Object.assign($(".refusal select"), { value: "windows-1252" }).dispatchEvent(new Event("change")),
				$(".refusal [value=retry]").disabled)`, false)
			b.look("refusal")
			b.click(".refusal [value=retry]")
			b.text(".after .differs", "Alles hier ist gezeichnet.|Grüße!")
			b.look("compare-text")

			b.goTo("path=Screens/title.imag")
			b.see(`count("canvas.picture") > 0`, true)
			b.dragOver("canvas", "titel.png", title, false)
			b.text(".notice", "Replace title.imag")
			b.look("drag")
			b.drop("canvas", "titel.png", title)
			const red = "(r, g, b) => r === 255 && g + b === 0"
			b.see(`[count(".before canvas") > 0, ...[".before canvas", ".after canvas"].map((side) => count(side, `+red+`) > 500)]`,
				"true,false,true")
			b.look("compare")

			b.do(chromedp.Reload())
			b.click(pending)
			b.text(".edits h2", "5 pending edits")
			b.see(`$(".edit img") !== null`, true)
			b.look("pending")
			b.click(".edits [value=save]")
			if !bytes.Equal(saved(t, filepath.Join(dir, "demo.iso")), must(os.ReadFile(want))) {
				t.Error("the disc differs from the command's")
			}
			b.has(".saved", "Saved demo.iso")
			b.click(`.edits [value="save patch"]`)
			patch := scratch(t, "demo.xdelta", saved(t, filepath.Join(dir, "demo.iso.xdelta")))
			if !bytes.Equal(run("xdelta3", "-dc", "-s", demoDisc(), patch), must(os.ReadFile(want))) {
				t.Error("the patch does not give the disc")
			}
			b.has(".saved", "SHA-1")
			b.look("saved")
			b.press(kb.Escape)
			b.goTo("view=verify")
			b.has(".verify", "without your pending edits")
			b.look("verify")
		})
	}
}

func TestARefusalOffersItsOptionAndTellsTheLoss(t *testing.T) {
	const path = "Mods/dig.ufo/textures/dig.gaf/brass"
	brass := repainted(t, path, 200)
	b := openAlone(t, demoDisc(), "Mods")
	dir := b.downloads()
	b.drop(`.tile[data-path$="/dig.gaf"]`, "brass.png", brass) // its name tells which part it is for
	b.click(`.refusal [value="reduce=nearest"]`)
	b.has(".compare .bar", "Some of it was lost")
	b.see(`text(".compare .loss").length > 10`, true)
	b.click("[value=options]")
	b.see(`count(".before canvas") > 1000 && checksum(".before canvas") !== checksum(".after canvas")`, true)
	b.look("loss")
	b.text(`.tree .row:has([data-mark=edited])`, "brass")
	b.text(`.tree .row:has([data-mark="holds edits"])`, "demo.iso|Mods|dig.ufo|textures|dig.gaf")
	b.click(pending)
	b.click(".edits [value=save]")
	want := filepath.Join(t.TempDir(), "demo.iso")
	run(binary, "replace", "--quiet", demoDisc()+"/"+path, scratch(t, "brass.png", brass), "--set", "reduce=nearest", "-o", want)
	if !bytes.Equal(saved(t, filepath.Join(dir, "demo.iso")), must(os.ReadFile(want))) {
		t.Error("the disc differs from the command's")
	}
}

func TestAddingRemovingAndUndoing(t *testing.T) {
	b := openAlone(t, demoDisc(), "Mods/dig.ufo/scripts/beacon.cob", "view=edit")
	b.see(`$("textarea").value.includes("Create()")`, true)
	script := eval[string](b, `$("textarea").value`)
	b.fill("textarea", script+"Broken(\n")
	b.click("[value=apply]")
	b.has(".refusal .message", "beacon.cob.bos")
	b.press(kb.Escape)
	b.do(chromedp.Reload())
	b.see(`$("textarea").value.endsWith("Broken(\n")`, true)
	b.press(kb.Escape + "e")
	b.has(".unapplied", "beacon.cob")
	b.press(kb.Escape)
	b.fill("textarea", script+"\nNap()\n{\n\tsleep 77; // a nap\n}\n")
	b.look("script")
	b.click("[value=apply]")
	b.has(".after .differs", "sleep 77;")

	b.goTo("path=Sounds")
	b.drop(".chips", "extra.txt", []byte("more to read\n"))
	b.text(".tile:has(.edited) .name", "extra.txt")
	b.click(`[aria-label="Select coin.aifc"]`)
	b.click("[aria-label=Change]")
	b.click(".menu [value=remove]")
	b.text(".tile .name", "theme.aifc|extra.txt")
	b.look("added")

	b.click(pending)
	b.text(".edit > a small", "Edited in the page|Added|Removed")
	b.click(`[aria-label="Undo extra.txt"]`)
	b.text(".tile .name", "theme.aifc")
	b.text(".edits .notice span", "Undid adding extra.txt")
	b.look("undone")
	b.click(".edits .notice button")
	b.text(".edit > a small", "Edited in the page|Added|Removed")
	b.click(`[aria-label="Undo coin.aifc"]`)
	b.text(".tile .name", "theme.aifc|coin.aifc|extra.txt")
	b.press(kb.Escape)
	b.goTo("path=Mods/dig.ufo/scripts/beacon.cob&view=edit")
	b.see(`$("textarea").value.includes("// a nap")`, true)

	b.goTo("path=Art")
	b.text(".crumbs a:last-child, [role=tab][aria-selected=true]", "Art|Gallery")
	b.drop(".chips", "ruby.cel.png", repainted(t, "Art/ruby.cel", 1)) // a download finds its asset by its name
	b.text(".crumbs a:last-child, [role=tab][aria-selected=true]", "ruby.cel|Compare")
	b.click("[value=undo]")
	b.text("[role=tab]", "Preview|Hex")
}

func TestAPictureOfAnotherSizeIsRemarkedOn(t *testing.T) {
	b := openAlone(t, demoDisc(), "Art/ruby.cel")
	b.drop("canvas", "wide.png", pngOf(image.NewGray(image.Rect(0, 0, 100, 30))))
	b.text(".compare .warning", "Resized It is now 100 × 30 pixels, and was 56 × 56|"+
		"Warning it was 56 x 56 pixels, and the game may expect that|"+
		"Warning wide.png: it is opaque where the original is transparent; it is taken for a new picture, and keeps no transparency")
	b.look("resized")
}

func TestThePanelTellsOfTheEditThoughTheOriginalComesLast(t *testing.T) {
	b := openAlone(t, demoDisc(), "Art/ruby.cel")
	b.has(".facts", "56")
	eval[any](b, `{
		const plain = fetch, gate = new Promise((open) => (globalThis.openGate = open));
		globalThis.fetch = async (url, init) => {
			if (/api.media/.test(url) && !/edits=\w/.test(url)) await gate;
			return plain(url, init);
		};
	}`)
	b.drop("canvas", "wide.png", pngOf(image.NewGray(image.Rect(0, 0, 100, 30))))
	b.see(`all(".compare canvas").length`, 1)
	eval[any](b, "openGate()")
	b.see(`all(".compare canvas").length`, 2)
	if facts := eval[string](b, `text(".facts")`); !strings.Contains(facts, "100") || strings.Contains(facts, "56") {
		t.Errorf("the panel says %s", facts)
	}
}

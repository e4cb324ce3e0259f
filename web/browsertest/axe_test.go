package browsertest

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// audit fails for all that axe-core finds serious on the screen, in either theme.
func (b tab) audit(screen string) {
	b.Helper()
	if !eval[bool](b, `"axe" in globalThis`) {
		axe, err := os.ReadFile("../node_modules/axe-core/axe.min.js")
		if err != nil && os.Getenv("CI") == "" {
			b.Skip("run `npm --prefix web ci` first")
		}
		b.do(chromedp.Evaluate[chromedp.Void](string(must(axe, err))))
	}
	for _, found := range eval[[]string](b, `{
		const found = [], usual = document.documentElement.dataset.theme;
		// Only colours differ, so the second theme takes only their rules.
		const ofColours = { runOnly: ["cat.color"], rules: { "color-contrast-enhanced": { enabled: false } } };
		for (const [theme, rules] of [["light", {}], ["dark", ofColours]]) {
			document.documentElement.dataset.theme = theme;
			for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
			const { violations } = await axe.run({ ...rules, resultTypes: ["violations"], preload: false });
			for (const { id, impact, nodes } of violations) {
				if (!["serious", "critical"].includes(impact)) continue;
				const example = nodes[0].html.slice(0, 150) + "\n" + nodes[0].failureSummary;
				found.push(theme + " theme, " + id + ", " + nodes.length + " times, as in " + example);
			}
		}
		document.documentElement.dataset.theme = usual;
		return found;
	}`) {
		b.Errorf("%s: %s", screen, found)
	}
}

func TestAccessibility(t *testing.T) {
	b := open(t, "")
	b.text(title, "game")
	for _, screen := range []struct{ query, whenShown, press string }{
		{"path=own", ".gallery[data-done] .tile img", ""},
		{"path=demo.iso/Art/coin.anim", ".frame", "[aria-label=Download]"},
		{"path=own/bank/1.wav", ".bank [aria-current=true]", ""},
		{"path=" + journey, ".timeline canvas", ""},
		{"path=own/cut.png", "main [role=alert]", "[aria-label=Keyboard]"},
		{"path=demo.iso/ReadMe", ".line", ""},
		{"path=tables/OBJETS.ITD", "[role=cell]", ""},
		{"path=demo.iso/Art/amphora.cel&view=hex", ".field", ""},
		{"path=own/sheet.dat&view=guesses", ".view canvas", ""},
		{"path=own/program&view=code", ".code a", ""},
		{"path=demo.iso&view=strings", ".strings .bar", ""},
		{"path=demo.iso&view=verify", ".verify h2", ""},
		{"path=demo.iso/ReadMe&view=edit", "textarea", ""},
		{"path=demo.iso&kind=model", ".tile img", ".tile a"},
	} {
		b.goTo(screen.query)
		b.see(fmt.Sprintf(`$("main").ariaBusy === "false" && $(%q) !== null`, screen.whenShown), true)
		b.audit(screen.query)
		if screen.press != "" {
			b.click(screen.press)
			b.see(`$(".menu, dialog[open], .pieces .rows input") !== null`, true)
			b.audit(screen.query + " after " + screen.press)
			b.press(kb.Escape)
		}
	}
	b.goTo("path=demo.iso/ReadMe")
	b.drop(".line", "ReadMe.txt", []byte("changed\n"))
	b.has(".after .differs", "changed")
	b.audit("an edit beside its original")
	b.click(pending)
	b.see(`$(".edits [value=save]") !== null`, true)
	b.audit("the pending edits")

	start := openStart(t)
	start.audit("the static page's first screen")
}

func TestANameIsOneWordToAScreenReader(t *testing.T) {
	b := open(t, "demo.iso/Art", "search=sapphire")
	b.text(".tile .name > span", "sapphi|re.cel")
	var links []string
	for _, node := range must(chromedp.Call(b.ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})).Nodes {
		if node.Role != nil && node.Name != nil && string(node.Role.Value) == `"link"` {
			links = append(links, string(node.Name.Value))
		}
	}
	if !slices.ContainsFunc(links, func(name string) bool { return strings.HasPrefix(name, `"sapphire.cel cel 56`) }) {
		t.Errorf("the links are called %s", links)
	}
}

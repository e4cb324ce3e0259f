package probe

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/analysis/probe/table"
)

var (
	notInID       = regexp.MustCompile(`[^a-z0-9]+`)
	patternLetter = regexp.MustCompile(`[*?\[\\]`)
)

// opening returns a description's first lines. The file is told by a magic number if there is one, and else by its name.
func opening(name, guess, magic string, byEnding bool, more string) string {
	name = strings.ToValidUTF8(name, "_")
	ending := path.Ext(name)
	const longestID = 40
	id := notInID.ReplaceAllString(strings.ToLower(cmp.Or(ending, name)), "-")
	id = strings.Trim(id[:min(len(id), longestID)], "-")
	test := "names=" + strconv.Quote(patternLetter.ReplaceAllString(cmp.Or(name, "unknown"), "?"))
	if magic != "" {
		test = "magic=" + strconv.Quote(magic)
	} else if byEnding && ending != "" {
		test = "names=" + strconv.Quote("*"+patternLetter.ReplaceAllString(ending, "?"))
	}
	// Quoting keeps what came from the file on its line.
	comment := strings.Trim(strconv.Quote(guess), `"`)
	call := fmt.Sprintf("format(%q, %s%s, language=1)", "my-"+cmp.Or(id, "format"), test, more)
	return "# A guess, to be checked and corrected: " + comment + ".\n" + call + "\n\n"
}

func describeTable(name string, t table.Table) string {
	order := ""
	if t.BigEndian() {
		order = `, order="big"`
	}
	var doubts string
	for _, doubt := range t.Doubts {
		doubts += "# Doubt: " + doubt + ".\n"
	}
	return opening(name, t.Shape, t.Magic(), t.Index == "", order) + doubts + t.ReadFunction()
}

// describeMedia writes a guess about pixels, a palette or sound as a description. For any other it returns "".
func describeMedia(name string, g Guess) string {
	setting := func(key string) int {
		value, _ := strconv.Atoi(g.Settings[key]) // one that is not set is 0
		return value
	}
	var body []string
	switch g.Kind {
	case KindPixels:
		width := setting("width")
		if cell := setting("cell"); cell > 1 {
			body = append(body, fmt.Sprintf("# Each row is %d cells of %d bytes, and every byte is shown.", width, cell))
			width *= cell
		}
		if tile := setting("tile"); tile > 0 {
			body = append(body, fmt.Sprintf("# This is a strip of tiles, each %d rows high.", tile))
		}
		const call = "picture(f.at(%d), width=%d, height=%d, pixels=%q)"
		body = append(body, fmt.Sprintf(call, g.Offset, width, setting("height"), g.Settings["pixels"]))
	case KindPalette:
		body = []string{fmt.Sprintf(`palette(f.at(%d, %d), colors="vga")`, g.Offset, g.Size)}
	case KindSound:
		body = []string{"# Nothing in the file shows the rate.",
			fmt.Sprintf("sound(f, rate=22050, codec=%q, channels=%d)", g.Settings["codec"], setting("channels"))}
	default:
		return ""
	}
	return opening(name, g.Title, "", false, "") + "def read(f):\n    " + strings.Join(body, "\n    ") + "\n"
}

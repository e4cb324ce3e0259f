package testkit

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Lines is a container for tests of what lies above the formats: "LINES", and then NAME="CONTENT" on a line for each file.
var Lines = &format.Format{
	ID: "lines", Title: "Files on lines", Kind: media.KindArchive, Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(bytes.HasPrefix(src.Head(), []byte("LINES")), format.Certain)
	},
	Members: func(src *format.Source) (members []format.Member, err error) {
		data, err := src.Bytes()
		for _, line := range strings.Split(string(data), "\n")[1:] {
			name, quoted, _ := strings.Cut(line, "=")
			content, _ := strconv.Unquote(quoted)
			members = append(members, format.MemberOf(name, []byte(content)))
		}
		return members, err
	},
	Write: format.Writers{Packs: true, Container: func(w *format.Writing, list format.List) error {
		var files []string
		for _, entry := range list {
			if entry.Fate != format.Removed && !entry.Folder {
				files = append(files, entry.SlashPath(), string(Must(Content(entry.Member))))
			}
		}
		_, err := io.WriteString(w, LinesOf(files...))
		return err
	}},
}

// LinesOf returns a file of the format Lines, given names and contents by turns.
func LinesOf(files ...string) string {
	text := "LINES"
	for pair := range slices.Chunk(files, 2) {
		text += fmt.Sprintf("\n%s=%q", pair[0], pair[1])
	}
	return text
}

// Package logiqx reads the XML lists of known dumps that Redump, No-Intro, TOSEC and MAME publish.
package logiqx

import (
	"bufio"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trowel/trowel/internal/fault"
)

// A Game is one entry of a list.
type Game struct {
	Name  string
	Files []File
}

// A File is a track, an image or a cue sheet. A hash that the list does not give is nil.
type File struct {
	Name           string
	Size           int64 // or NoSize
	CRC, MD5, SHA1 []byte
	// Bad says that the list knows this dump to be a bad one.
	Bad bool
}

// NoSize stands where a list gives none.
const NoSize = -1

// Read returns the games that have files with hashes.
func Read(r io.Reader) ([]Game, error) {
	text := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	if start, _ := text.Peek(64); strings.HasPrefix(strings.TrimSpace(string(start)), "clrmamepro") {
		return nil, fault.Unsupported("it is a list in ClrMamePro's own syntax, and Trowel reads the XML form")
	}
	decoder := xml.NewDecoder(text)
	decoder.CharsetReader = inCharset
	var games []Game
	var game Game
	for {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && len(games) > 0:
			return games, nil
		case errors.Is(err, io.EOF):
			return nil, fault.Unsupported("it is no Redump or Logiqx list, as it names no file with a hash")
		case err != nil:
			return nil, fault.Damaged("it is no Redump or Logiqx list: %v", err)
		}
		switch element := token.(type) {
		case xml.StartElement:
			if err := game.read(element); err != nil {
				line, _ := decoder.InputPos()
				return nil, fault.Damaged("line %d: %v", line, err)
			}
		case xml.EndElement:
			if isGame(element.Name) && len(game.Files) > 0 {
				games = append(games, game)
				game = Game{}
			}
		}
	}
}

func inCharset(name string, text io.Reader) (io.Reader, error) {
	name = strings.ToLower(name)
	switch {
	case strings.HasPrefix(name, "utf"), name == "us-ascii": // a byte-order mark has been heeded
		return text, nil
	case name == "iso-8859-1", name == "windows-1252":
		return charmap.Windows1252.NewDecoder().Reader(text), nil
	}
	return nil, errors.New("save it as UTF-8")
}

func isGame(name xml.Name) bool {
	return name.Local == "game" || name.Local == "machine" || name.Local == "software"
}

// read starts a new game, or adds a file to this one, or passes over any other element.
func (g *Game) read(element xml.StartElement) error {
	attribute := func(name string) string {
		for _, a := range element.Attr {
			if a.Name.Local == name {
				return strings.TrimSpace(a.Value)
			}
		}
		return ""
	}
	if isGame(element.Name) {
		*g = Game{Name: attribute("name")}
	}
	if element.Name.Local != "rom" && element.Name.Local != "disk" {
		return nil
	}
	var wrong error
	hash := func(name string, size int) []byte {
		digits := attribute(name)
		if digits == "" {
			return nil
		}
		zeros := strings.Repeat("0", max(2*size-len(digits), 0)) // which some lists leave out
		sum, err := hex.DecodeString(zeros + digits)
		if err != nil || len(sum) != size {
			wrong = fmt.Errorf("%.80q is no %s", digits, name)
		}
		return sum
	}
	file := File{
		Name: attribute("name"),
		Size: NoSize,
		CRC:  hash("crc", 4),
		MD5:  hash("md5", 16),
		SHA1: hash("sha1", 20),
		Bad:  attribute("status") == "baddump",
	}
	if size, err := strconv.ParseUint(attribute("size"), 10, 63); err == nil {
		file.Size = int64(size)
	}
	if file.CRC != nil || file.MD5 != nil || file.SHA1 != nil {
		g.Files = append(g.Files, file)
	}
	return wrong
}

package cli

import (
	"regexp"
	"strings"
)

// shellWord quotes a path for the shells of a system, so that a name from a game cannot run as a command when it is pasted.
func shellWord(path, system string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if plain, _ := regexp.MatchString(`^[\w./:+-]+$`, path); plain {
		return path
	}
	if system != "windows" {
		return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	// cmd knows only double quotes. Between them it still expands % and !, and PowerShell expands $ and `.
	// PowerShell also takes typographic quotes for plain ones. No spelling of these suits both.
	if strings.ContainsAny(path, "\"%!$`“”„") {
		return "PATH"
	}
	return `"` + path + `"`
}

package mod

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
)

// A flaw is a finding, or one of the names that a finding lists.
type flaw struct{ path, text, name string }

func (c *checking) isNew(f flaw) bool {
	c.met[f] = true
	return !c.old[f]
}

// newAmong drops the names that a finding listed before the edit.
func (c *checking) newAmong(in file, finding string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !c.isNew(flaw{in.path, finding, strings.ToLower(name)})
	})
}

func (c *checking) tell(verdict format.Verdict, in file, text string, args ...any) (told bool) {
	text = fmt.Sprintf(text, args...)
	if told = c.isNew(flaw{path: in.path, text: text}); told {
		c.FindIn([]string{in.path}, verdict, check, "%s", text)
	}
	return told
}

func (c *checking) miss(verdict format.Verdict, in file, text string, args ...any) {
	if c.tell(verdict, in, text, args...) {
		c.missed = true
	}
}

func (c *checking) fail(in file, err error) {
	if err != nil && c.isNew(flaw{path: in.path, text: err.Error()}) {
		c.Fail(check, err, in.path)
	}
}

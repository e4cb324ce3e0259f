package tables

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
)

// A row is one record of a table that a user has edited.
type row map[string]any

type rows struct {
	file string
	list []row
}

func readRows(edit format.Edit) (*rows, error) {
	file := edit.File(".json", ".json.txt")
	if file == nil {
		return nil, edit.Refuse("the JSON that convert writes")
	}
	const jsonMemory = 32 // bounds the text at 32 MiB, which the longest object table stays under
	if err := file.Limits().CheckMemory("a table's JSON of this size", jsonMemory*file.Size()); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	content, err := text.Read(file.Source, text.Charset("utf-8"))
	if err != nil {
		return nil, err
	}
	all := &rows{file: file.Name()}
	if err := fault.StrictJSON(content.Content, &all.list); err != nil {
		return nil, fmt.Errorf("%s: %w", all.file, err)
	}
	if len(all.list) == 0 || len(all.list) > math.MaxInt16 {
		return nil, fault.DoesNotFit("%s has %d rows, and a table has 1 to %d", all.file, len(all.list), math.MaxInt16)
	}
	return all, nil
}

// A span is the least and the greatest value that a field holds.
type span struct{ least, most int }

var wordSpan = span{math.MinInt16, math.MaxInt16}

// values returns the fields of all rows, one after another. index names the key that numbers them, and
// remark one that is only for the reader.
func (all *rows) values(index string, fields []string, remark string, within span) (values []int, err error) {
	for i, r := range all.list {
		if r[index] != float64(i) {
			return nil, fault.DoesNotFit("%s: row %d must have %q: %d, as the game finds rows by their order", all.file, i, index, i)
		}
		for _, key := range slices.Sorted(maps.Keys(r)) {
			if key != index && key != remark && !slices.Contains(fields, key) {
				return nil, fault.Damaged("%s: %s %d has the key %.40q, which this table lacks", all.file, index, i, key)
			}
		}
		for _, key := range fields {
			n, isNumber := r[key].(float64)
			if !isNumber || n != math.Trunc(n) || n < float64(within.least) || n > float64(within.most) {
				return nil, fault.Damaged("%s: %s %d must have as %q a whole number from %d to %d",
					all.file, index, i, key, within.least, within.most)
			}
			values = append(values, int(n))
		}
	}
	return values, nil
}

// checkCount refuses to lose rows, which scripts name by number.
func (all *rows) checkCount(w *format.Writing, had int) error {
	if len(all.list) < had {
		return fault.DoesNotFit("%s has %d rows, and the game may ask for all %d of the original", all.file, len(all.list), had)
	}
	if len(all.list) > had {
		w.Warn("the table grows from %d rows to %d; it is not known whether the game has room, and old saved games may not load",
			had, len(all.list))
	}
	return nil
}

package described

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/trowel/trowel/media"
	"go.starlark.net/starlark"
)

func giveTable(r *run, c call) (starlark.Value, error) {
	p := &part{kind: media.KindTable}
	var columns oneOrMore
	var rows *starlark.List
	if err := c.unpack("columns", &columns, "rows", &rows, "name??", (*label)(&p.name)); err != nil {
		return nil, err
	}
	if err := r.spend(times(int64(rows.Len()+1), int64(len(columns))*slotSize)); err != nil {
		return nil, err
	}
	table := &media.Table{Columns: columns}
	for row := range rows.Elements() {
		values, ok := row.(starlark.Indexable)
		if _, isText := row.(starlark.String); !ok || isText || values.Len() != len(columns) {
			return nil, fmt.Errorf("row %d is not a list of %d values, one for each column", len(table.Rows), len(columns))
		}
		cells := make([]any, len(columns))
		for i := range cells {
			var err error
			if cells[i], err = cellOf(values.Index(i)); err != nil {
				return nil, fmt.Errorf("row %d: %w", len(table.Rows), err)
			} else if err := r.spend(2 * sizeOf(values.Index(i))); err != nil {
				return nil, err
			}
		}
		table.Rows = append(table.Rows, cells)
	}
	p.decode = func() (media.Media, error) { return table, nil }
	return r.give(p)
}

// cellOf returns a value as tables and facts hold it.
func cellOf(v starlark.Value) (any, error) {
	switch v := bare(v).(type) {
	case starlark.NoneType:
		return nil, nil
	case starlark.Bool:
		return bool(v), nil
	case starlark.String:
		return strings.ToValidUTF8(string(v), "\uFFFD"), nil
	case starlark.Bytes:
		return fmt.Sprintf("%x", string(v)), nil
	case starlark.Float:
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return v.String(), nil
		}
		return float64(v), nil
	case starlark.Int:
		if n, fits := v.Int64(); fits {
			return n, nil
		}
		return v.String(), nil
	}
	return nil, errors.New("got " + v.Type() + ", want a number, a string, bytes, a bool or None")
}

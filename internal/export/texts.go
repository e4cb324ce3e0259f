package export

import (
	"encoding/json"

	"github.com/trowel/trowel/media"
)

var txtTarget = &Target{
	ID: "txt", Title: "Text in UTF-8",
	Kinds: []media.Kind{media.KindText}, Default: always,
	Write: func(j *Job, m media.Media) error {
		return j.bytes(".txt", []byte(m.(*media.Text).Content))
	},
}

var jsonTarget = &Target{
	ID: "json", Title: "JSON, with an object for each row of a table",
	Kinds: []media.Kind{media.KindTable}, Default: always,
	Write: func(j *Job, m media.Media) error {
		table := m.(*media.Table)
		rows := make([]tableRow, len(table.Rows))
		for i, values := range table.Rows {
			rows[i] = tableRow{table.Columns, values}
		}
		return j.json(".json", rows)
	},
}

// A tableRow keeps its keys in the order of the columns, which a map would not.
type tableRow struct {
	columns []string
	values  []any
}

func (r tableRow) MarshalJSON() ([]byte, error) {
	object := []byte{'{'}
	for i, column := range r.columns {
		pair, err := json.Marshal(map[string]any{column: r.values[i]})
		if err != nil {
			return nil, err
		}
		if i > 0 {
			object = append(object, ',')
		}
		object = append(object, pair[1:len(pair)-1]...)
	}
	return append(object, '}'), nil
}

package archive

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/trowel/trowel/internal/format"
)

// A database is a *PAK_DB.json, in which players have named the entries of one edition.
type database struct {
	Archives map[string]map[int]struct {
		Info string `json:"info"`
	} `json:"all_PAKs"`
	name string
	err  error
}

type databasesKey struct{}

// databasesIn reads those of a folder, or the place itself if it is one.
func databasesIn(place format.Place) []*database {
	return place.Memo(databasesKey{}, func() any {
		var found []*database
		for _, file := range append([]format.Place{place}, place.Entries()...) {
			if !file.IsFolder() && strings.HasSuffix(strings.ToLower(file.Name()), "pak_db.json") {
				db := &database{name: file.Name()}
				data, err := file.Source().Bytes()
				db.err = err
				if err == nil {
					db.err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), db)
				}
				found = append(found, db)
			}
		}
		return found
	}).([]*database)
}

// findLabels takes the nearest list that fits the archive, as editions number their entries differently.
func findLabels(src *format.Source, count int) map[int]string {
	var misfit *database
	for _, place := range src.Around() {
		if strings.HasPrefix(place.FormatID(), "aitd-") { // listing another archive would come back here
			continue
		}
		for _, db := range databasesIn(place) {
			if db.err != nil {
				src.Warn("%s gives no labels: %v", db.name, db.err)
				continue
			}
			labels, fits := db.labels(src.Name(), count)
			if fits {
				return labels
			} else if labels != nil {
				misfit = db
			}
		}
	}
	if misfit != nil {
		src.Warn("%s gives no labels: it is for an edition in which this archive does not have %d entries", misfit.name, count)
	}
	return nil
}

// labels returns nil for an archive that is not listed. A list with gaps has no count, and fits if its numbers do.
func (db *database) labels(archive string, count int) (labels map[int]string, fits bool) {
	for name, list := range db.Archives {
		if !strings.EqualFold(name, archive) {
			continue
		}
		labels = make(map[int]string)
		last := -1
		for number, entry := range list {
			last = max(last, number)
			if entry.Info != "?" {
				labels[number] = strings.TrimSpace(entry.Info)
			}
		}
		hasGaps := last >= len(list)
		return labels, last == count-1 || hasGaps && last < count
	}
	return nil, false
}

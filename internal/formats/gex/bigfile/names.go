package bigfile

import (
	"bytes"
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

const namesID = "gex-names"

// Names is a .big file of the alpha: a bigfile's table, and then the paths that its hashes stand for.
var Names = &format.Format{
	ID:       namesID,
	Title:    "Gex alpha's table of names",
	Kind:     media.KindTable,
	Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		if src.Size() > largestNames || !opensTable(src) {
			return format.Match{}
		}
		table, err := readNames(src)
		return format.MatchIf(err == nil && (table.confirmed > 0 || src.HasEnding(".big")), format.Likely)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		table, err := readNames(src)
		if err != nil {
			return nil, err
		}
		return format.Facts{"names": len(table.entries), "hash_rule": table.rule, "hashes_confirmed": table.confirmed}, nil
	},
	Parts: format.OnePart(func(src *format.Source) (*media.Table, error) {
		table, err := readNames(src)
		if err != nil {
			return nil, err
		}
		rows := &media.Table{Columns: []string{"name", "hash", "confirmed", "field1", "field2"}}
		for _, e := range table.entries {
			row := []any{e.name, nil, e.confirmed, nil, nil}
			if e.record != nil {
				row[1], row[3], row[4] = fmt.Sprintf("%08X", e.id), e.size, e.offset
			}
			rows.Rows = append(rows.Rows, row)
		}
		return rows, nil
	}),
}

const largestNames = 1 << 20

var namesOption = format.Option{Key: "names", Help: "paths, with commas between, that label the members whose ids are their hashes"}

// hash is the XOR of a name's little-endian words. It can confirm a guess, but not be undone.
func hash(name string) (sum uint32) {
	for i := range len(name) {
		sum ^= uint32(name[i]) << (i % 4 * 8)
	}
	return sum
}

// hashRules are the readings of the hash. Its one published example has 20 bytes, on which they all agree.
var hashRules = []struct {
	name string
	hash func(string) uint32
}{
	{"words", hash},
	{"rotated-right", func(name string) uint32 { return bits.RotateLeft32(hash(name), -8*len(name)) }},
	{"rotated-left", func(name string) uint32 { return bits.RotateLeft32(hash(name), 8*len(name)) }},
	{"whole-words", func(name string) uint32 { return hash(name[:len(name)&^3]) }},
	{"last-word-high", func(name string) uint32 {
		whole := len(name) &^ 3
		return hash(name[:whole]) ^ hash(name[whole:])<<(32-8*(len(name)&3))
	}},
}

type nameTable struct {
	entries   []entry
	rule      string // the one that confirms most
	confirmed int
}

type entry struct {
	name      string
	*record   // nil if it cannot be told
	confirmed bool
}

func readNames(src *format.Source) (best nameTable, err error) {
	if src.Size() > largestNames {
		return best, fault.Unsupported("a table of names of more than %d bytes", largestNames)
	}
	r := src.BigEndian()
	records, err := readTable(src, r)
	if err != nil {
		return best, err
	}
	text := r.Bytes("names", r.Remaining())
	r.Check(!slices.ContainsFunc(text, func(b byte) bool { return b != 0 && (b < ' ' || b > '~') }), "they are not plain text")
	if !r.Check(bytes.ContainsAny(text, "./"), "there is no path among them") {
		return best, r.Err()
	}
	paths := strings.FieldsFunc(string(text), func(c rune) bool { return c == 0 })
	for i, rule := range hashRules {
		if table := pair(paths, records, rule.hash); i == 0 || table.confirmed > best.confirmed {
			best, best.rule = table, rule.name
		}
	}
	return best, nil
}

// pair gives each name the record with its hash or else, where there are as many of each, the one in its place.
func pair(paths []string, records []record, hash func(string) uint32) (table nameTable) {
	byID, taken := make(map[uint32]*record), make(map[uint32]bool)
	for i := range records {
		byID[records[i].id] = &records[i]
	}
	for _, name := range paths {
		e := entry{name: name, record: byID[hash(name)]}
		e.confirmed = e.record != nil
		if e.confirmed {
			taken[e.id] = true
			table.confirmed++
		}
		table.entries = append(table.entries, e)
	}
	for i := range table.entries {
		if e := &table.entries[i]; !e.confirmed && len(paths) == len(records) && !taken[records[i].id] {
			e.record = &records[i]
		}
	}
	return table
}

type labelsKey struct{}

// labeller returns the name of an id, or "", by the tables in the --with paths and by the user's guesses.
func labeller(src *format.Source) func(id uint32) string {
	var known []map[uint32]string
	for _, place := range src.With() {
		known = append(known, place.Memo(labelsKey{}, func() any {
			const discInArchive = 2
			labels := make(map[uint32]string)
			gatherLabels(place, discInArchive, labels)
			return labels
		}).(map[uint32]string))
	}
	guesses := make(map[uint32]string)
	for name := range strings.SplitSeq(src.Option(namesOption), ",") {
		name = strings.TrimSpace(name)
		if name != "" {
			guesses[hash(name)] = name
		}
	}
	return func(id uint32) (label string) {
		for _, labels := range known {
			label = cmp.Or(label, labels[id])
		}
		return cmp.Or(label, guesses[id])
	}
}

// gatherLabels searches folders, and containers to some depth. It never enters a bigfile, whose listing would ask for the labels again.
func gatherLabels(place format.Place, containers int, labels map[uint32]string) {
	switch {
	case place.IsFolder():
	case place.FormatID() == id:
		return
	case place.FormatID() == namesID:
		table, _ := readNames(place.Source())
		for _, e := range table.entries {
			if e.record != nil {
				labels[e.id] = cmp.Or(labels[e.id], e.name)
			}
		}
		return
	case containers == 0:
		return
	default:
		containers--
	}
	for _, inside := range place.Entries() {
		gatherLabels(inside, containers, labels)
	}
}

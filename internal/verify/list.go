package verify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"hash"
	"hash/crc32"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/logiqx"
	"github.com/trowel/trowel/internal/tree"
)

// A List is the known dumps of one or more DAT files.
type List struct {
	games  []logiqx.Game
	bySize map[int64][]listed
}

// A listed is a file of the List, with the index of its game.
type listed struct {
	*logiqx.File
	game int
}

// ReadList reads DAT files. Of a folder or an archive it takes the files that end in .dat or .xml.
func ReadList(nodes []*tree.Node) (*List, error) {
	l := &List{bySize: make(map[int64][]listed)}
	for _, n := range nodes {
		before := len(l.games)
		if err := l.add(n); err != nil {
			return nil, err
		}
		if len(l.games) == before {
			return nil, n.Fail(fault.Unsupported("it holds no list that ends in .dat or .xml"))
		}
	}
	for g := range l.games {
		game := &l.games[g]
		game.Files = slices.DeleteFunc(game.Files, isSheet)
		for i, file := range game.Files {
			l.bySize[file.Size] = append(l.bySize[file.Size], listed{&game.Files[i], g})
		}
	}
	return l, nil
}

// isSheet is true of what a list has beside a disc's tracks. Every program words a cue sheet in its own way, and a CHD has none.
func isSheet(f logiqx.File) bool {
	return hasEnding(f.Name, ".cue", ".gdi", ".ccd", ".sub", ".sbi", ".toc")
}

func (l *List) add(n *tree.Node) error {
	if !n.IsContainer() {
		if err := cmp.Or(n.Identify().Err, n.Tree().Config().Limits.CheckMemory("the list", n.Size())); err != nil {
			return n.Fail(err)
		}
		games, err := logiqx.Read(n.Reader())
		l.games = append(l.games, games...)
		return n.Fail(err)
	}
	children, err := n.Children()
	for _, child := range children {
		if child.IsFolder() || hasEnding(child.Name(), ".dat", ".xml") && !isResourceFork(child) {
			if err := l.add(child); err != nil {
				return err
			}
		}
	}
	return n.Fail(err)
}

// A fit is how one form of a disc compares with one game of the list.
type fit struct {
	game  *logiqx.Game
	dump  format.Dump
	found []*logiqx.File // for each file of the dump, or nil
	bytes int64          // of the files that were found
}

func (f fit) isWhole() bool {
	return f.game != nil && !slices.Contains(f.found, nil) && len(f.found) == len(f.game.Files)
}

// name finds a disc in the list, and returns its name there, or "".
func (l *List) name(v *format.Verifying, fileName string, dumps []format.Dump) string {
	var best fit
	for _, dump := range dumps {
		f, err := l.bestFit(v.Context, dump)
		if err != nil {
			v.Fail("list", err)
			return ""
		}
		if f.isWhole() || f.bytes > best.bytes {
			best = f
		}
		if best.isWhole() {
			break
		}
	}
	if best.game == nil {
		l.findAbsent(v, fileName)
		return ""
	}
	best.tell(v)
	if !best.isWhole() {
		return ""
	}
	return best.game.Name
}

func (l *List) findAbsent(v *format.Verifying, fileName string) {
	stem := strings.TrimSuffix(fileName, path.Ext(fileName))
	if slices.ContainsFunc(l.games, func(g logiqx.Game) bool { return strings.EqualFold(g.Name, stem) }) {
		v.Find(format.Wrong, "list", "the list has a disc of this name, with other hashes")
		return
	}
	v.Incomplete = true
	v.Find(format.Unchecked, "list", "the list has no disc with these hashes, so this is another release, a changed disc or a bad dump")
}

func (f fit) tell(v *format.Verifying) {
	var others []string
	for i, file := range f.found {
		if file == nil {
			others = append(others, f.dump[i].Name)
		} else if file.Bad {
			v.Find(format.Wrong, "list", "the list marks %s as a bad dump", f.dump[i].Name)
		}
	}
	switch {
	case f.isWhole():
		v.Find(format.Good, "list", "its hashes are those of %q", f.game.Name)
	case others != nil:
		v.Find(format.Wrong, "list", "it is partly %q, but the list has other hashes for %s", f.game.Name, strings.Join(others, ", "))
	default:
		tracks := format.Counted(len(f.game.Files), "track")
		v.Find(format.Wrong, "list", "it is partly %q, which has %s and not %d", f.game.Name, tracks, len(f.found))
	}
}

// bestFit returns the game that has all of a dump's files, or else the most bytes of them.
func (l *List) bestFit(ctx context.Context, dump format.Dump) (best fit, err error) {
	fits := map[int]*fit{}
	for i, file := range dump {
		matches, err := l.matches(ctx, file)
		if err != nil {
			return best, err
		}
		for _, m := range matches {
			if number := trackNumber(m.Name); number != 0 && number != i+1 { // the right bytes, played at the wrong time
				continue
			}
			if fits[m.game] == nil {
				fits[m.game] = &fit{game: &l.games[m.game], dump: dump, found: make([]*logiqx.File, len(dump))}
			}
			if f := fits[m.game]; f.found[i] == nil && !slices.Contains(f.found, m.File) {
				f.found[i] = m.File
				f.bytes += max(m.Size, 1) // even if the list gives no size
			}
		}
	}
	for g := range l.games { // in order, so that the first of equals wins
		if f := fits[g]; f != nil && !best.isWhole() && (f.isWhole() || f.bytes > best.bytes) {
			best = *f
		}
	}
	return best, nil
}

var trackInName = regexp.MustCompile(`(?i)\(track (\d+)[^()]*\)\.\w+$`)

// trackNumber reads a name such as "Game (Track 02).bin", and gives 0 for one without a number.
// The order of a list's files says nothing, as some lists are sorted by name.
func trackNumber(name string) int {
	if found := trackInName.FindStringSubmatch(name); found != nil {
		return format.LeadingNumber(found[1])
	}
	return 0
}

// matches reads a file only if the list has one of its size, and computes only the best hash that the list gives of those.
func (l *List) matches(ctx context.Context, file format.DumpFile) ([]listed, error) {
	candidates := slices.Clone(l.bySize[logiqx.NoSize])
	if file.Data == nil {
		return slices.DeleteFunc(candidates, func(c listed) bool { return !bytes.Equal(c.SHA1, file.SHA1) }), nil
	}
	candidates = append(candidates, l.bySize[file.Data.Size()]...)
	sums := map[int]hash.Hash{}
	var writers []io.Writer
	for _, c := range candidates {
		if size := len(c.bestHash()); sums[size] == nil {
			sums[size] = hashesBySize[size]()
			writers = append(writers, sums[size])
		}
	}
	if len(candidates) > 0 {
		if err := copyAll(ctx, io.MultiWriter(writers...), file.Data); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(candidates, func(c listed) bool {
		want := c.bestHash()
		return !bytes.Equal(want, sums[len(want)].Sum(nil))
	}), nil
}

var hashesBySize = map[int]func() hash.Hash{
	sha1.Size:  sha1.New,
	md5.Size:   md5.New,
	crc32.Size: func() hash.Hash { return crc32.NewIEEE() },
}

func (c listed) bestHash() []byte {
	switch {
	case c.SHA1 != nil:
		return c.SHA1
	case c.MD5 != nil:
		return c.MD5
	}
	return c.CRC
}

package convert

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// A folder hands out the names in one output folder, which differ even where letter case does not count.
type folder struct {
	path string

	mu    sync.Mutex
	taken names.Set
}

func newFolder(path string) *folder { return &folder{path: path, taken: names.Set{IgnoreCase: true}} }

func (f *folder) take(name string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return path.Join(f.path, f.taken.Take(names.OnHost(name)))
}

// A stem names the outputs of one asset or part. It gives the same name each time it is asked for a suffix.
type stem struct {
	in   *folder
	name string

	own   *folder
	files map[string]string
	below map[string]*stem
}

// folder returns the folder that bears the stem's name.
func (s *stem) folder() *folder {
	if s.own == nil {
		s.own = newFolder(s.in.take(s.name))
	}
	return s.own
}

// child returns the stem of a part, or s itself for a part with no name.
func (s *stem) child(name string) *stem {
	if name == "" {
		return s
	}
	if s.below[name] == nil {
		if s.below == nil {
			s.below = make(map[string]*stem)
		}
		s.below[name] = &stem{in: s.folder(), name: name}
	}
	return s.below[name]
}

// file returns the output with a suffix, which is empty or starts with a dot or a slash.
func (s *stem) file(suffix string) string {
	if rest, inside := strings.CutPrefix(suffix, "/"); inside {
		name, _, _ := strings.Cut(rest, "/")
		return s.child(name).file(rest[len(name):])
	}
	if s.files[suffix] == "" {
		if s.files == nil {
			s.files = make(map[string]string)
		}
		s.files[suffix] = s.in.take(s.name + suffix)
	}
	return s.files[suffix]
}

// link returns the output with a suffix as a file beside the stem refers to it.
func (s *stem) link(suffix string) string {
	return strings.TrimPrefix(s.file(suffix), s.in.path+"/")
}

var typeFolders = map[media.Kind]string{
	media.KindSound: "audio",
	media.KindImage: "images",
	media.KindMovie: "video",
	media.KindModel: "models",
}

// outputName returns where an output goes. Below a type's folder it keeps
// its usual path, so nothing more collides and links between outputs hold.
func (b *batch) outputName(it *item, made Made) string {
	name := it.stem.child(made.Part).file(made.Suffix)
	if b.ByType {
		return cmp.Or(typeFolders[made.Kind], "data") + "/" + name
	}
	return name
}

// stemName lets pack tell a member's own percent signs from those of escapes.
func (b *batch) stemName(n *tree.Node) string {
	if b.extracts && !n.InFileSystem() && n.Name() == n.OwnName() {
		return names.Literal(n.Name())
	}
	return n.Name()
}

// kindOf returns what a whole file holds.
func kindOf(n *tree.Node) media.Kind {
	if f := n.Identify().Format; f != nil && f.KindOf == nil && !n.IsPart() {
		return f.Kind
	}
	described, _ := n.Describe()
	return described.Kind
}

var numbering = regexp.MustCompile(`~[0-9]+`)

// rivals returns, for each of a folder's names, the nearest earlier one whose outputs could collide with
// its own, or -1. Outputs only add to a name, so those are the names of which one starts the other.
// Letting each wait for its rival makes the later one gain the number, on any number of workers.
func rivals(siblings []string) []int {
	keys, present := make([]string, len(siblings)), make(map[string]bool)
	for i, name := range siblings {
		keys[i] = names.Fold(names.OnHost(name))
		if strings.Contains(name, "~") {
			keys[i] = numbering.ReplaceAllString(keys[i], "")
		}
		present[keys[i]] = true
	}
	earlier, last := make([]int, len(siblings)), make(map[string]int)
	for i, key := range keys {
		for end := range len(key) {
			if key[end] == '.' && present[key[:end]] {
				key = key[:end]
				break
			}
		}
		earlier[i] = last[key] - 1 // last counts from 1
		last[key] = i + 1
	}
	return earlier
}

package tree

import (
	"io/fs"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

// slowFS counts its listings, and takes long enough over each for all who ask to meet.
type slowFS struct {
	fstest.MapFS
	listings *atomic.Int32
}

func (s slowFS) count() {
	s.listings.Add(1)
	time.Sleep(20 * time.Millisecond)
}

func (s slowFS) ReadDir(name string) ([]fs.DirEntry, error) {
	s.count()
	return s.MapFS.ReadDir(name)
}

func TestTwentyRequestsListOnce(t *testing.T) {
	system := slowFS{fstest.MapFS{"archive": {Data: []byte("x")}}, new(atomic.Int32)}
	slow := &format.Format{
		ID:    "slow",
		Probe: func(*format.Source) format.Match { return format.Match{Score: format.Certain} },
		Members: func(src *format.Source) ([]format.Member, error) {
			system.count()
			src.Beside("archive/member") // which comes back to the archive
			return []format.Member{format.MemberOf("member", nil)}, nil
		},
	}
	tree := testkit.Must(New(Config{Formats: []*format.Format{slow}, Limits: fault.DefaultLimits()}))
	defer tree.Close()
	root := testkit.Must(tree.OpenFS(system, "."))
	var requests sync.WaitGroup
	for range 20 {
		requests.Go(func() { testkit.Must(root.Resolve("archive/member")) })
	}
	requests.Wait()
	if got := system.listings.Load(); got != 2 {
		t.Errorf("a folder and an archive are listed %d times", got)
	}
}

func TestFactsAndMembersComeOfOneRun(t *testing.T) {
	runs := 0
	both := func(src *format.Source) ([]format.Member, format.Facts, error) {
		runs++
		src.Warn("a quirk")
		return []format.Member{format.MemberOf("member", nil)}, format.Facts{"members": 1}, nil
	}
	costly := &format.Format{
		ID:              "costly",
		Probe:           func(*format.Source) format.Match { return format.Match{Score: format.Certain} },
		Members:         func(*format.Source) ([]format.Member, error) { panic("not needed") },
		MembersAndFacts: both,
	}
	tree := testkit.Must(New(Config{Formats: []*format.Format{costly}, Limits: fault.DefaultLimits()}))
	defer tree.Close()
	root := testkit.Must(tree.OpenFS(fstest.MapFS{"archive": {Data: []byte("x")}}, "."))
	archive := testkit.Must(root.Resolve("archive"))
	described, children := testkit.Must(archive.Describe()), testkit.Must(archive.Children())
	if runs != 1 || described.Facts["members"] != 1 || len(described.Warnings) != 1 || len(children) != 1 {
		t.Errorf("%d runs give %v and %d children", runs, described, len(children))
	}
}

package tree

import (
	"sync"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

func (n *Node) checkLimits(members []format.Member) error {
	limits := n.tree.config.Limits
	if err := limits.CheckMembers(len(members)); err != nil {
		return err
	}
	var unpacked, paths int64
	for _, member := range members {
		if len(member.Path) > limits.FolderDepth {
			return fault.OverLimit("folders are nested more than %d deep", limits.FolderDepth)
		}
		if allowed := limits.Unpacked(n.Size()); member.Size < 0 || member.Size > allowed-unpacked {
			return fault.OverLimit("its members add up to more than %d bytes", allowed)
		}
		unpacked += member.Size
		paths += int64(len(n.path))
		for _, name := range member.Path {
			paths += int64(len(name))
		}
		if err := limits.CheckPaths(paths); err != nil {
			return err
		}
	}
	return n.tally.count(n.path, len(members), unpacked, limits)
}

// A tally stops containers that are each within the limits from multiplying each other.
type tally struct {
	size int64 // of the outermost file

	mu       sync.Mutex
	counted  map[string]bool
	members  int
	unpacked int64
}

// Layers is how many times over honest nesting counts the same bytes: a bundle in an archive on a disc in a zip.
const Layers = 4

func (t *tally) count(path string, members int, unpacked int64, limits fault.Limits) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counted[path] {
		return nil
	}
	if t.members+members > Layers*limits.Members || t.unpacked+unpacked > Layers*limits.Unpacked(t.size) {
		return fault.OverLimit("the containers inside one file add up to more than %d members or %d bytes",
			Layers*limits.Members, Layers*limits.Unpacked(t.size))
	}
	if t.counted == nil {
		t.counted = make(map[string]bool)
	}
	t.counted[path] = true
	t.members += members
	t.unpacked += unpacked
	return nil
}

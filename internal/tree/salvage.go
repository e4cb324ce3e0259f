package tree

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/hostfs/spool"
)

// Salvaged returns what is left of a member that fails to unpack or fails its CRC, with an error that says so.
// For any other node, and where nothing is left, it returns nil.
//
// One CRC cannot tell where the damage lies, so the member itself gives no bytes. That way no job takes wrong ones
// for right, and only a job that reports the error gets them.
func (n *Node) Salvaged() (*Node, error) {
	if n.member.Salvage == nil || n.IsPart() || n.overlay != nil {
		return nil, nil
	}
	damage := cmp.Or(n.Err(), n.Identify().Err)
	if !errors.Is(damage, fault.ErrDamaged) {
		return nil, nil
	}
	kept, err := n.salvage()
	if err != nil {
		return nil, nil
	}
	twin := n.twin()
	twin.salvaged = true
	twin.member.Size = min(kept.Size(), n.Size())
	twin.member.Err, twin.member.Salvage = nil, nil
	twin.member.Open = func() (io.ReaderAt, error) { return n.salvage() }
	twin.content = n.tree.contentOf(twin.member)
	twin.content.mu.Lock()
	defer twin.content.mu.Unlock()
	twin.content.adopt(kept)
	return twin, fmt.Errorf("%w; the %d bytes that came out are used, and any of them may be wrong", damage, twin.member.Size)
}

// IsSalvaged reports whether Salvaged gave n.
func (n *Node) IsSalvaged() bool { return n.salvaged }

func (n *Node) salvage() (*spool.Spool, error) {
	kept := new(spool.Spool)
	err := n.member.Salvage(kept)
	if kept.Size() == 0 || err != nil && !errors.Is(err, fault.ErrDamaged) {
		kept.Close()
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	return kept, nil
}

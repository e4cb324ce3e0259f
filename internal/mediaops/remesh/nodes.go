package remesh

import (
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// Unmatched is what Match gives for a node that is new.
const Unmatched = -1

// Plain drops the ".001" with which Blender tells names apart.
func Plain(name string) string {
	if ending := path.Ext(name); len(ending) == 4 && strings.Trim(ending, ".0123456789") == "" {
		return strings.TrimSuffix(name, ending)
	}
	return name
}

// IsHolder reports whether a node is named as one that only holds the mesh of its parent.
func IsHolder(nodes []media.Node, n int) bool {
	node := &nodes[n]
	return node.Mesh != nil && node.Parent != media.NoParent && Plain(node.Name) == Plain(nodes[node.Parent].Name)+geom.HolderSuffix
}

// Match returns, for each edited node, the index of the original one that it stands for, or Unmatched.
//
// Editors reorder nodes, so they go by name: first those that also have their old parent and place, and then any.
// One that has the parent and the place of a node that is gone has been renamed.
func Match(edited, original []media.Node, slack float32) []int {
	m := &matcher{edited, original, slices.Repeat([]int{Unmatched}, len(edited)), make([]bool, len(original))}
	exact := func(name string) string { return name }
	plain := func(name string) string { return strings.ToLower(Plain(name)) }
	anywhere := func(int, int) bool { return true }
	inPlace := func(e, o int) bool {
		return m.sameParent(e, o) && geom.Near(edited[e].Translation, original[o].Translation, slack)
	}
	m.pass(exact, inPlace)
	m.pass(exact, anywhere)
	m.pass(plain, inPlace)
	m.pass(plain, anywhere)
	m.renamed(inPlace)
	return m.matches
}

type matcher struct {
	edited, original []media.Node
	matches          []int
	taken            []bool
}

// sameParent goes by the parents' names where the edited one has no match yet.
func (m *matcher) sameParent(e, o int) bool {
	now, then := m.edited[e].Parent, m.original[o].Parent
	switch {
	case now == media.NoParent || then == media.NoParent:
		return now == then
	case m.matches[now] != Unmatched:
		return m.matches[now] == then
	}
	return Plain(m.edited[now].Name) == Plain(m.original[then].Name)
}

// byName lists the edited nodes as Blender numbers those of one name, which is the order in which it met them.
func (m *matcher) byName() []int {
	order := make([]int, len(m.edited))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return strings.Compare(m.edited[a].Name, m.edited[b].Name) })
	return order
}

// tries bounds how many nodes of one name are looked at for each, so that thousands of them take no square time.
const tries = 256

func (m *matcher) pass(key func(string) string, fits func(e, o int) bool) {
	free := map[string][]int{}
	for o, node := range m.original {
		if !m.taken[o] {
			free[key(node.Name)] = append(free[key(node.Name)], o)
		}
	}
	for _, e := range m.byName() {
		name := key(m.edited[e].Name)
		candidates := free[name]
		at := slices.IndexFunc(candidates[:min(len(candidates), tries)], func(o int) bool { return fits(e, o) })
		if m.matches[e] == Unmatched && at >= 0 {
			m.matches[e], m.taken[candidates[at]] = candidates[at], true
			copy(candidates[1:], candidates[:at])
			free[name] = candidates[1:]
		}
	}
}

func (m *matcher) renamed(inPlace func(e, o int) bool) {
	var free []int
	for o := range m.original {
		if !m.taken[o] && len(free) < tries {
			free = append(free, o)
		}
	}
	for e := range m.edited {
		if m.matches[e] != Unmatched || IsHolder(m.edited, e) {
			continue
		}
		if at := slices.IndexFunc(free, func(o int) bool { return inPlace(e, o) }); at >= 0 {
			m.matches[e] = free[at]
			free = slices.Delete(free, at, at+1)
		}
	}
}

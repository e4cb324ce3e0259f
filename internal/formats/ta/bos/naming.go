package bos

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/formats/ta/cob"
)

// A scope holds the lower-case names that are taken.
type scope struct {
	outer *scope
	taken map[string]bool
	last  map[string]int // the number that each stem got last
}

func newScope(outer *scope) *scope { return &scope{outer, map[string]bool{}, map[string]int{}} }

func (s *scope) has(name string) bool {
	return s != nil && (s.taken[strings.ToLower(name)] || s.outer.has(name))
}

// claim returns the stem, or if that is taken the stem with a number.
func (s *scope) claim(stem string) string {
	name := stem
	for s.has(name) {
		s.last[stem] = max(s.last[stem], 1) + 1
		name = fmt.Sprintf("%s_%d", stem, s.last[stem])
	}
	s.taken[strings.ToLower(name)] = true
	return name
}

// hints returns a name for each variable whose use suggests one. The first use counts.
func hints(s *script, push, store int32, found map[int32]string) {
	suggest := func(variable int32, name string) { found[variable] = cmp.Or(found[variable], name) }
	walk(s.body, func(n *node) {
		switch {
		case n.op == store:
			suggest(n.inline[0], nameOfValue(n.values[0]))
		case n.op == cob.OpSleep && n.values[0].op == push:
			suggest(n.values[0].inline[0], "delay")
		case n.op == cob.OpEmitSFX && n.values[0].op == push:
			suggest(n.values[0].inline[0], "effect")
		}
	})
}

func nameOfValue(n *node) string {
	switch {
	case n.op == cob.OpRandom:
		return "choice"
	case (n.op == cob.OpGet || n.op == cob.OpGetWith) && n.values[0].isConstant():
		return strings.ToLower(unitValues[n.values[0].inline[0]])
	}
	return ""
}

// flags names the static that one script sets to 1 and another to 0.
var flags = []struct{ on, off, name string }{
	{"startmoving", "stopmoving", "moving"},
	{"startbuilding", "stopbuilding", "building"},
	{"activate", "deactivate", "active"},
	{"aimweapon", "restoreafterdelay", "aiming"},
}

func nameStatics(count int, scripts []*script, names *scope) []string {
	type setting struct {
		role          string
		static, value int32
	}
	found, sets := map[int32]string{}, map[setting]bool{}
	for _, s := range scripts {
		role := role(s.name)
		walk(s.body, func(n *node) {
			switch {
			case n.op == cob.OpPushStatic && role == "queryweapon":
				found[n.inline[0]] = cmp.Or(found[n.inline[0]], "next_barrel")
			case n.op != cob.OpStoreStatic:
			case role == "setmaxreloadtime":
				found[n.inline[0]] = "restore_delay"
			case role == "requeststate" && n.values[0].op == cob.OpPushLocal:
				found[n.inline[0]] = cmp.Or(found[n.inline[0]], "state")
			case n.values[0].isConstant():
				sets[setting{role, n.inline[0], n.values[0].inline[0]}] = true
			}
		})
	}
	for _, s := range scripts {
		hints(s, cob.OpPushStatic, cob.OpStoreStatic, found)
	}
	statics := make([]string, count)
	for i := range int32(count) {
		for _, flag := range flags {
			if sets[setting{flag.on, i, 1}] && sets[setting{flag.off, i, 0}] {
				found[i] = cmp.Or(found[i], flag.name)
			}
		}
		statics[i] = names.claim(cmp.Or(found[i], fmt.Sprint("static", i+1)))
	}
	return statics
}

// nameLocals also tells parameters from variables, which have the same code. passed is the most that any call gives the script.
func (s *script) nameLocals(passed int, outer *scope) {
	known := signatures[role(s.name)]
	count, used := 0, map[int32]bool{}
	walk(s.body, func(n *node) {
		switch n.op {
		case cob.OpDeclare:
			count++
		case cob.OpPushLocal, cob.OpStoreLocal:
			if n.op == cob.OpPushLocal && !used[n.inline[0]] && known == nil { // it is read before it is set
				passed = max(passed, int(n.inline[0])+1)
			}
			used[n.inline[0]] = true
		}
	})
	for s.parameters < min(max(passed, len(known)), len(s.body)) && s.body[s.parameters].op == cob.OpDeclare {
		s.parameters++
	}
	known = known[:min(len(known), s.parameters)]
	for _, usual := range usualLocals[role(s.name)] {
		if len(usual) == count {
			known = usual
		}
	}
	found, names := map[int32]string{}, newScope(outer)
	hints(s, cob.OpPushLocal, cob.OpStoreLocal, found)
	for i := range count {
		name := cmp.Or(found[int32(i)], fmt.Sprint("local", i+1-s.parameters))
		if i < len(known) {
			name = known[i]
		} else if i < s.parameters {
			name = cmp.Or(found[int32(i)], fmt.Sprint("arg", i+1))
		}
		s.locals = append(s.locals, names.claim(name))
	}
}

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// nameSignals names each signal after a script that it ends: one that also sends it, if there is such.
func nameSignals(scripts []*script, names *scope) map[int32]string {
	signals := map[int32]string{}
	for _, mustSend := range []bool{true, false} {
		for _, s := range scripts {
			var sent, masks []int32
			walk(s.body, func(n *node) {
				if n.op == cob.OpSignal && n.values[0].isConstant() {
					sent = append(sent, n.values[0].inline[0])
				} else if n.op == cob.OpSetSignalMask && n.values[0].isConstant() {
					masks = append(masks, n.values[0].inline[0])
				}
			})
			slices.Sort(sent)
			for _, mask := range masks {
				_, sends := slices.BinarySearch(sent, mask)
				if mask > 0 && signals[mask] == "" && (sends || !mustSend) && plainName.MatchString(s.name) {
					signals[mask] = names.claim("SIG_" + strings.ToUpper(wordStart.ReplaceAllString(s.name, "${1}_$2")))
				}
			}
		}
	}
	return signals
}

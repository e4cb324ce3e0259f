package edit

import (
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/tree"
)

// placeExtras makes steps of the files that encoders have asked for. Those of a lone file stay with the Set until it is saved.
func (b *batch) placeExtras(s *Set) error {
	for _, st := range slices.Clone(b.asked) {
		if st.extras != nil && st.node.Parent() == nil {
			beside := map[string][]byte{}
			maps.Copy(beside, s.beside)
			if err := keepBeside(beside, st.extras, &st.Report); err != nil {
				return Refusals{st.refusal(err)}
			}
			s.beside = beside
			continue
		}
		for _, extra := range st.extras {
			if err := b.addExtra(extra, st); err != nil {
				return Refusals{st.refusal(fmt.Errorf("%s: %w", extra.Path, err))}
			}
		}
	}
	return nil
}

func (b *batch) addExtra(extra format.Extra, of *step) error {
	top, route := above(of.node, extra.Home), strings.Split(extra.Path, "/")
	if top == nil {
		top, route = of.node.Parent(), route[len(route)-1:]
		noteHome(&of.Report, extra)
	}
	for len(route) > 0 && top.Child(route[0]) != nil {
		top, route = top.Child(route[0]), route[1:]
	}
	r := Request{Action: Add, File: top, NewPath: route, From: of.From}
	var old *format.Source
	if len(route) == 0 {
		r.Action, old = Replace, top.Source()
	}
	data, err := extra.Content(old)
	if err != nil {
		return err
	}
	st, content := b.take(r), format.MemberOf(extra.Path, data)
	st.content = &content
	if old == nil {
		st.Format = identify(top, st.name, content)
	}
	return st.Err
}

// above returns what holds the nearest folder of a name above a file, within the file's container; or nil.
func above(file *tree.Node, name string) *tree.Node {
	for folder := file.Parent(); folder != nil && folder.IsFolder(); folder = folder.Parent() {
		if strings.EqualFold(folder.Name(), name) {
			return folder.Parent()
		}
	}
	return nil
}

func identify(near *tree.Node, name string, content format.Member) string {
	data, _ := content.Open() // it is in memory
	n := near.Tree().OpenReader(name, data, content.Size)
	defer n.Release()
	return n.Identify().ID()
}

func noteHome(report *format.Report, extra format.Extra) {
	report.Note("the game wants the %s written beside it in the folder %s, next to %s",
		path.Ext(extra.Path), path.Dir(extra.Path), extra.Home)
}

// keepBeside makes the extras of a file that lies in no game.
func keepBeside(files map[string][]byte, extras []format.Extra, report *format.Report) (err error) {
	for _, extra := range extras {
		name := path.Base(extra.Path)
		var old *format.Source
		if files[name] != nil {
			old = format.FromBytes(name, files[name], format.Env{})
		}
		if files[name], err = extra.Content(old); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		noteHome(report, extra)
	}
	return nil
}

func (sv *saving) writeBeside(files map[string][]byte) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, err := sv.write(hostfs.File{Name: names.OnHost(name)}, func(out io.WriteSeeker) error {
			_, err := out.Write(files[name])
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

package edit

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/hostfs/spool"
)

// An Output says where a job's files go.
type Output struct {
	// Path is the file or folder to write. It may be "" in a dry run.
	Path     string
	DryRun   bool // all the work is done, and nothing is kept
	Force    bool
	Unsigned bool // a disc that needs signing comes out without
	// Put, if not nil, gets each file in place of the host, under its slash-separated name. The content is valid until it returns.
	Put func(name string, content *io.SectionReader) error
}

// A Result tells what a job wrote, or would have.
type Result struct {
	// Changes has each file with new bytes, a container after what it holds.
	Changes  []Change
	Outputs  []string
	Warnings []string
	Patch    *Patch // nil unless the output is one
}

// A destination takes the files of one output: all in a folder, or a main one and those beside it.
type destination struct {
	Output
	folder   string
	isFolder bool // the folder itself is the output
	inputs   hostfs.Inputs
	stage    *hostfs.Stage // nil unless the files go to the host
	files    []string
}

func (o Output) onHost() bool { return o.Put == nil && o.Path != "" }

// namesFolder reports whether the output is a folder that exists, or is written like one.
func (o Output) namesFolder() bool { return o.onHost() && hostfs.IsFolder(o.Path) }

func openDestination(out Output, isFolder bool, inputs []string) (d *destination, err error) {
	d = &destination{Output: out, folder: out.Path, isFolder: isFolder, inputs: hostfs.NewInputs(inputs...)}
	if !isFolder {
		d.folder = filepath.Dir(out.Path)
	}
	if !out.onHost() {
		return d, nil
	}
	if !isFolder && out.namesFolder() {
		return nil, fmt.Errorf("%s is a folder, and the output is a file", names.Printable(out.Path))
	}
	above, err := hostfs.NearestExisting(d.folder)
	if err != nil {
		return nil, err
	}
	if d.inputs.Hold(above) {
		return nil, fmt.Errorf("the output would be in %s, which is an input or lies in one, "+
			"and inputs are never changed; name another output", names.Printable(d.folder))
	}
	if !out.DryRun {
		d.stage, err = hostfs.NewStage(d.folder)
	}
	return d, err
}

func (d *destination) close() {
	if d.stage != nil {
		d.stage.Close()
	}
}

func (d *destination) mkdir(name string) error {
	if d.stage == nil {
		return nil
	}
	return d.stage.Mkdir(name)
}

// write makes one file, and returns its size.
func (d *destination) write(file hostfs.File, write func(io.WriteSeeker) error) (size int64, err error) {
	final := filepath.Join(d.folder, filepath.FromSlash(file.Name))
	if d.onHost() && d.inputs.Hold(final) {
		return 0, errIsInput(final)
	}
	d.files = append(d.files, final)
	measured := new(measuring)
	into := func(out io.WriteSeeker) error {
		measured.out = out
		return write(measured)
	}
	switch {
	case d.DryRun:
		err = write(measured)
	case d.Put != nil:
		err = spool.Through(into, func(content *io.SectionReader) error { return d.Put(file.Name, content) })
	default:
		file.Replace = hostfs.OnlyIf(d.Force)
		err = d.stage.Write(file, into)
	}
	return measured.size, err
}

func errIsInput(path string) error {
	return fmt.Errorf("%s is an input, and inputs are never changed; name another output", names.Printable(path))
}

// commit returns what the user is to look for.
func (d *destination) commit() ([]string, error) {
	if d.stage != nil {
		if err := d.stage.Commit(); err != nil {
			return nil, err
		}
	}
	switch {
	case d.Path == "":
		return nil, nil
	case d.isFolder:
		return []string{d.folder}, nil
	}
	return d.files, nil
}

// measuring learns the size of a file. With nothing to write to, it is the file of a dry run.
type measuring struct {
	out      io.WriteSeeker
	at, size int64
}

func (m *measuring) Write(p []byte) (n int, err error) {
	n = len(p)
	if m.out != nil {
		n, err = m.out.Write(p)
	}
	m.at += int64(n)
	m.size = max(m.size, m.at)
	return n, err
}

func (m *measuring) Seek(offset int64, whence int) (int64, error) {
	to := offset + [...]int64{io.SeekStart: 0, io.SeekCurrent: m.at, io.SeekEnd: m.size}[whence]
	if m.out != nil && to != m.at {
		if _, err := m.out.Seek(to, io.SeekStart); err != nil {
			return 0, err
		}
	}
	m.at = to
	return to, nil
}

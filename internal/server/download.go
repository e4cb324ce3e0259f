package server

import (
	"archive/zip"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/trowel/trowel"
)

// An order is the body of POST /api/download.
type order struct {
	Paths []string `json:"paths"`
	To    []string `json:"to"`  // none for each asset's defaults
	Raw   bool     `json:"raw"` // the files as they are
	// Editable picks, for each asset, the target that can be written back.
	Editable bool `json:"editable"`
}

// A download lasts as long as the request that prepares it, which tells the page of its progress.
type download struct {
	name     string
	files    []item
	zipped   bool
	problems []string
	notes    []string // what is no fault, and yet should be known
	out      *lines
	sent     chan error
}

type item struct {
	name string
	size int64
	open func() (io.ReadCloser, error)
}

const (
	maxOrderBytes = 32 << 20
	fetchTimeout  = time.Minute
)

func newDownload(w http.ResponseWriter, name string) *download {
	return &download{name: name, zipped: true, problems: []string{}, notes: []string{}, out: newLines(w), sent: make(chan error, 1)}
}

// finish offers the files, unless making them has failed, and sends the last line.
func (s *Server) finish(ctx context.Context, d *download, err error) {
	if err == nil {
		err = s.offer(ctx, d)
	}
	d.out.send(object{"end": true, "files": len(d.files), "problems": d.problems, "notes": d.notes, "error": errorText(err)})
}

func (s *Server) prepareDownload(w http.ResponseWriter, r *request) error {
	o, err := readOrder(w, r.Request)
	if err != nil {
		return err
	}
	chosen, err := s.openAll(r.place, o)
	if err != nil {
		return err
	}
	top := commonFolder(chosen)
	d := newDownload(w, cmp.Or(nameOf(top), s.root.Name()))
	defer d.out.close()
	if len(chosen) == 1 {
		d.name = chosen[0].Name()
	}
	if o.Raw {
		d.gatherAll(r.Context(), chosen, top)
	} else {
		var dir string
		if dir, err = os.MkdirTemp("", "trowel-download-"); err == nil {
			defer os.RemoveAll(dir)
			err = s.convertAll(r.Context(), d, chosen, dir, o)
		}
	}
	s.finish(r.Context(), d, err)
	return nil
}

func readOrder(w http.ResponseWriter, r *http.Request) (o order, err error) {
	// Only once the body is read to its end does net/http notice that the browser has gone.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxOrderBytes))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return o, fmt.Errorf("%w: a list of files to download has at most %d MiB; choose their folders", trowel.ErrLimit, maxOrderBytes>>20)
	}
	if err != nil {
		return o, err
	}
	if json.Unmarshal(body, &o) != nil || len(o.Paths) == 0 {
		return o, badRequest("the body is a JSON object with a list of paths")
	}
	if o.Editable && len(o.To) > 0 {
		return o, badRequest("editable picks the targets itself")
	}
	return o, nil
}

// openAll opens each path once. A part has no bytes of its own, so among files as they are its whole file stands for it.
func (s *Server) openAll(p place, o order) (chosen []spot, err error) {
	seen := make(map[string]bool)
	for _, p.path = range o.Paths {
		at, err := s.open(p)
		if err == nil && o.Raw && at.IsPart() {
			p.path = parentOf(at.path)
			at, err = s.open(p)
		}
		if err != nil {
			return nil, err
		}
		if !seen[at.path] {
			seen[at.path] = true
			chosen = append(chosen, at)
		}
	}
	return chosen, nil
}

// offer names the address of the download, and waits until the browser has fetched it.
func (s *Server) offer(ctx context.Context, d *download) error {
	if len(d.files) == 0 {
		return fmt.Errorf("%s: nothing here gives a file of that kind", d.name)
	}
	if d.zipped {
		d.name = strings.TrimSuffix(d.name, ".zip") + ".zip"
	}
	token := rand.Text()
	s.downloads.Store(token, d)
	d.out.send(object{"url": "/api/download/" + token, "name": trowel.FileName(d.name)})
	select {
	case err := <-d.sent:
		return err
	case <-ctx.Done():
	case <-time.After(fetchTimeout):
	}
	if _, unfetched := s.downloads.LoadAndDelete(token); unfetched {
		return errors.New("the browser did not fetch the file")
	}
	return <-d.sent
}

func (s *Server) sendDownload(w http.ResponseWriter, r *http.Request) error {
	found, ok := s.downloads.LoadAndDelete(r.PathValue("token"))
	if !ok {
		return fmt.Errorf("the download: %w", fs.ErrNotExist)
	}
	d := found.(*download)
	attach(w, d.name)
	err := errors.New("the download broke off")
	defer func() { d.sent <- err }()
	if err = d.write(w); err != nil {
		panic(http.ErrAbortHandler) // or the browser would keep the stump as if it were whole
	}
	return nil
}

func (d *download) write(w http.ResponseWriter) error {
	progress := &meter{out: d.out}
	for _, file := range d.files {
		progress.total += file.size
	}
	if !d.zipped {
		w.Header().Set("Content-Length", strconv.FormatInt(progress.total, 10))
		return d.files[0].copyTo(io.MultiWriter(w, progress))
	}
	// Most outputs are compressed already, and the way to the browser is short.
	archive := zip.NewWriter(w)
	for _, file := range d.files {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: file.name, Method: zip.Store, Modified: time.Now()})
		if err != nil {
			return err
		}
		if err := file.copyTo(io.MultiWriter(member, progress)); err != nil {
			d.problems = append(d.problems, err.Error()) // if it is the browser that failed, so does the next write
		}
	}
	return archive.Close()
}

func (i item) copyTo(w io.Writer) error {
	content, err := i.open()
	if err == nil {
		_, err = io.Copy(w, content)
		err = cmp.Or(err, content.Close())
	}
	if err != nil {
		return fmt.Errorf("%s is cut short: %w", i.name, err)
	}
	return nil
}

// A meter reports each hundredth of the bytes that pass.
type meter struct {
	out         *lines
	done, total int64
}

func (m *meter) Write(p []byte) (int, error) {
	before := m.done
	m.done += int64(len(p))
	if m.total > 0 && m.done*100/m.total > before*100/m.total {
		m.out.send(object{"stage": "send", "done": float64(m.done) / float64(m.total)})
	}
	return len(p), nil
}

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
	"path"
	"strconv"
	"time"

	"github.com/trowel/trowel"
)

// An order is the body of POST /api/download.
type order struct {
	Paths []string `json:"paths"`
	To    []string `json:"to"`  // none for each asset's defaults
	Raw   bool     `json:"raw"` // the files as they are
}

// A download lasts as long as the request that prepares it, which tells the page of its progress.
type download struct {
	name     string
	files    []item
	zipped   bool
	problems []string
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

func (s *Server) prepareDownload(w http.ResponseWriter, r *http.Request) error {
	var o order
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxOrderBytes)).Decode(&o); err != nil || len(o.Paths) == 0 {
		return badRequest("the body is a JSON object with a list of paths")
	}
	io.Copy(io.Discard, io.LimitReader(r.Body, maxOrderBytes)) // only then does net/http notice that the browser has gone
	nodes, err := s.openAll(r, o.Paths)
	if err != nil {
		return err
	}
	d := &download{name: s.root.Name(), zipped: true, problems: []string{}, out: newLines(w), sent: make(chan error, 1)}
	defer d.out.close()
	if len(nodes) == 1 {
		d.name = nodes[0].Name()
	}
	if o.Raw {
		d.gather(r.Context(), "", nodes, len(nodes) == 1)
	} else {
		var dir string
		if dir, err = os.MkdirTemp("", "trowel-download-"); err == nil {
			defer os.RemoveAll(dir)
			err = d.convert(r.Context(), nodes, dir, o.To)
		}
	}
	if err == nil {
		err = s.offer(r.Context(), d)
	}
	d.out.send(object{"end": true, "files": len(d.files), "problems": d.problems, "error": errorText(err)})
	return nil
}

func (s *Server) openAll(r *http.Request, paths []string) (nodes []*trowel.Node, err error) {
	query := r.URL.Query()
	for _, path := range paths {
		query.Set("path", path)
		p, err := placeOf(query)
		if err != nil {
			return nil, err
		}
		at, err := s.open(p)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, at.Node)
	}
	return nodes, nil
}

// gather takes files as they are. It enters folders, and with enter any container.
func (d *download) gather(ctx context.Context, folder string, nodes []*trowel.Node, enter bool) {
	var taken trowel.FileNames
	for _, node := range nodes {
		if ctx.Err() != nil {
			return
		}
		name, err := path.Join(folder, taken.Take(node.Name())), node.Err()
		switch {
		case node.IsPart():
			err = fmt.Errorf("%s: a part has no bytes of its own", node.Path())
		case node.IsFolder() || enter && node.IsContainer():
			var children []*trowel.Node
			children, err = node.Children()
			d.gather(ctx, name, children, false)
		default:
			d.files = append(d.files, item{name, node.Size(), func() (io.ReadCloser, error) { return io.NopCloser(node.Reader()), nil }})
		}
		if err != nil {
			d.problems = append(d.problems, err.Error())
		}
	}
}

func (d *download) convert(ctx context.Context, nodes []*trowel.Node, dir string, targets []string) error {
	options := trowel.ConvertOptions{To: targets}
	options.Progress = func(done float64, path string) { d.out.send(object{"stage": "convert", "done": done, "path": path}) }
	report, err := trowel.Convert(ctx, nodes, dir, options)
	if err != nil {
		return err
	}
	var outputs []string
	for _, asset := range report.Assets {
		if outputs = append(outputs, asset.Outputs...); asset.Err != nil {
			d.problems = append(d.problems, asset.Err.Error())
		}
	}
	if len(outputs) == 1 && len(report.Assets) == 1 {
		d.name, d.zipped = path.Base(outputs[0]), false
	} else if len(outputs) > 0 {
		outputs = append(outputs, "manifest.json")
	}
	made := os.DirFS(dir)
	for _, name := range outputs {
		info, err := fs.Stat(made, name)
		if err != nil {
			return err
		}
		d.files = append(d.files, item{name, info.Size(), func() (io.ReadCloser, error) { return made.Open(name) }})
	}
	return nil
}

// offer names the address of the download, and waits until the browser has fetched it.
func (s *Server) offer(ctx context.Context, d *download) error {
	if len(d.files) == 0 {
		return errors.New("nothing here gives a file of that kind")
	}
	if d.zipped {
		d.name += ".zip"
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
	if m.done += int64(len(p)); m.total > 0 && m.done*100/m.total > before*100/m.total {
		m.out.send(object{"stage": "send", "done": float64(m.done) / float64(m.total)})
	}
	return len(p), nil
}

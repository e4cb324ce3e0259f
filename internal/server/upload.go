package server

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strings"

	"github.com/trowel/trowel"
)

const (
	// maxUploadedBytes bounds each upload and all together. Past it the oldest are forgotten, and the page hands them over again.
	maxUploadedBytes = 1 << 30
	// maxWholeBytes bounds an upload that is read into memory: a description or a list of steps.
	maxWholeBytes = 32 << 20
	// smallUpload is the most that an upload keeps in memory. A larger one takes an open file, so there cannot be very many.
	smallUpload = 1 << 20
)

// An upload is data from the page, named by its hash. So the same id holds after a restart.
type upload struct{ spool *trowel.Spool }

func (u *upload) ReadAt(p []byte, at int64) (int, error) {
	defer runtime.KeepAlive(u)
	return u.spool.ReadAt(p, at)
}

func (u *upload) reader() *io.SectionReader { return io.NewSectionReader(u, 0, u.spool.Size()) }

// receive moves to a file as soon as the upload is known not to be small, so that it never grows in memory.
func (u *upload) receive(body io.Reader) error {
	size, err := io.Copy(u.spool, io.LimitReader(body, smallUpload+1))
	if err != nil || size <= smallUpload {
		return err
	}
	if err := u.spool.Expect(trowel.SpoolMemory + 1); err != nil {
		return err
	}
	_, err = io.Copy(u.spool, body)
	return err
}

// missingUploads holds the ids of what a request needs and the server does not have.
type missingUploads []string

func (m missingUploads) Error() string { return "upload these first: " + strings.Join(m, ", ") }

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return idOf(sum[:])
}

func idOf(sum []byte) string { return hex.EncodeToString(sum[:16]) }

func (s *Server) upload(w http.ResponseWriter, r *http.Request) error {
	tooLarge := fmt.Errorf("%w: an upload has at most %d MiB", trowel.ErrLimit, maxUploadedBytes>>20)
	if r.ContentLength > maxUploadedBytes {
		return tooLarge
	}
	u, hash := &upload{new(trowel.Spool)}, sha256.New()
	err := u.receive(io.TeeReader(io.LimitReader(r.Body, maxUploadedBytes+1), hash))
	if err == nil && u.spool.Size() > maxUploadedBytes {
		err = tooLarge
	}
	if err != nil {
		u.spool.Close()
		return err
	}
	id := idOf(hash.Sum(nil))
	if _, known := s.uploads.get(id); known {
		u.spool.Close()
	} else {
		// Edits may read it long after the cache has forgotten it.
		runtime.AddCleanup(u, func(spool *trowel.Spool) { spool.Close() }, u.spool)
		s.uploads.put(id, u, u.spool.Size())
	}
	return sendJSON(w, object{"id": id})
}

// uploaded returns the uploads with some ids, or names all that are missing.
func (s *Server) uploaded(ids ...string) (uploads []*upload, err error) {
	var missing missingUploads
	for _, id := range ids {
		u, found := s.uploads.get(id)
		uploads = append(uploads, u)
		if !found {
			missing = append(missing, id)
		}
	}
	if missing != nil {
		slices.Sort(missing)
		return nil, slices.Compact(missing)
	}
	return uploads, nil
}

func (s *Server) wholeUpload(id string) ([]byte, error) {
	uploads, err := s.uploaded(id)
	if err != nil {
		return nil, err
	}
	if uploads[0].spool.Size() > maxWholeBytes {
		return nil, fmt.Errorf("%w: a description or a list of edits has at most %d MiB", trowel.ErrLimit, maxWholeBytes>>20)
	}
	return io.ReadAll(uploads[0].reader())
}

// descriptionBytes is about what a description takes for each byte of its text.
const descriptionBytes = 20

func (s *Server) descriptionOf(id string) (*trowel.Description, error) {
	return s.described.getOrMake(id, func() (*trowel.Description, int64, error) {
		text, err := s.wholeUpload(id)
		if err != nil {
			return nil, 0, err
		}
		description, err := trowel.ParseDescription("description", text)
		return description, descriptionBytes * int64(len(text)), err
	})
}

// haveDescriptions asks for those that are missing, while the answer can still be a refusal.
func (s *Server) haveDescriptions(readings []reading) error {
	_, err := s.uploaded(descriptionsOf(readings)...)
	return err
}

// description tells the format of an uploaded description. A mistake in it is no fault of the request, as it is being typed.
func (s *Server) description(w http.ResponseWriter, r *http.Request) error {
	id := r.URL.Query().Get("id")
	if _, err := s.uploaded(id); err != nil {
		return err
	}
	description, err := s.descriptionOf(id)
	if err != nil {
		return sendJSON(w, object{"error": err.Error()})
	}
	return sendJSON(w, object{"format": description.Format(), "error": ""})
}

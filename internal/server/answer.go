package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"strconv"

	"github.com/trowel/trowel"
)

// An object is one of JSON.
type object = map[string]any

// placed makes a handler of one that takes a place.
func placed(handle func(http.ResponseWriter, *request) error) http.HandlerFunc {
	return failing(func(w http.ResponseWriter, r *http.Request) error {
		query := r.URL.Query()
		at, err := placeOf(query)
		if err != nil {
			return err
		}
		return handle(w, &request{Request: r, place: at, query: query})
	})
}

// failing answers with a handler's error. A handler returns one only before it has written.
func failing(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handle(w, r)
		var missing missingUploads
		switch {
		case err == nil || r.Context().Err() != nil:
		case errors.As(err, &missing):
			sendStatus(w, http.StatusConflict, object{"error": err.Error(), "missing": missing})
		case errors.Is(err, fs.ErrNotExist):
			sendError(w, http.StatusNotFound, err)
		case errors.Is(err, trowel.ErrOption):
			sendError(w, http.StatusBadRequest, err)
		default:
			sendError(w, http.StatusUnprocessableEntity, err)
		}
	}
}

func sendError(w http.ResponseWriter, status int, err error) {
	sendStatus(w, status, object{"error": err.Error()})
}

func sendStatus(w http.ResponseWriter, status int, answer object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(answer)
}

func sendJSON(w http.ResponseWriter, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return send(w, "application/json", data)
}

func send(w http.ResponseWriter, contentType string, data []byte) error {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	w.Write(data) // fails only if the browser has gone
	return nil
}

func badRequest(format string, args ...any) error {
	return fmt.Errorf("%w: %s", trowel.ErrOption, fmt.Sprintf(format, args...))
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// listOf returns a copy that JSON gives as a list even if it is empty.
func listOf[T any](values []T) []T { return append([]T{}, values...) }

// attach has the browser save the answer under a name.
func attach(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": trowel.FileName(name)}))
}

// noteDamage tells of a loss beside an answer that is not JSON.
func noteDamage(w http.ResponseWriter, err error) {
	if err != nil {
		w.Header().Set("Trowel-Error", url.PathEscape(err.Error()))
	}
}

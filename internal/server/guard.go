package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const (
	pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; media-src 'self'; " +
		"connect-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
	// dataPolicy keeps an answer inert even if a browser should take it for a page.
	dataPolicy = "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads"
)

// guard keeps other sites out: they can neither call the API nor, by pointing a name of theirs here, pose as the page.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isAPI, header := strings.HasPrefix(r.URL.Path, "/api/"), w.Header()
		header.Set("Content-Security-Policy", pagePolicy)
		if isAPI {
			header.Set("Content-Security-Policy", dataPolicy)
		}
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store") // the next run may serve another game at this address

		origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		switch {
		case !s.answersTo(r.Host):
			err := fmt.Errorf("this server does not answer to the name %q; use the address that it printed", r.Host)
			sendError(w, http.StatusForbidden, err)
		case origin != "" && origin != "http://"+r.Host, isAPI && (site == "cross-site" || site == "same-site"):
			sendError(w, http.StatusForbidden, errors.New("requests from other sites are refused"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) answersTo(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if address, err := netip.ParseAddr(name); err == nil {
		return address.IsLoopback() || len(s.Hosts) > 0
	}
	same := func(allowed string) bool { return strings.EqualFold(allowed, name) }
	return same("localhost") || slices.ContainsFunc(s.Hosts, same)
}

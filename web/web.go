// Package web holds the viewer's page, as `npm run build` bundles it.
package web

import "io/fs"

// Files returns the page and what it loads.
func Files() fs.FS {
	files, _ := fs.Sub(bundle, "bundle") // fails only for a malformed name
	return files
}

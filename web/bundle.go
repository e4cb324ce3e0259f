//go:build !js

package web

import "embed"

//go:embed bundle
var bundle embed.FS

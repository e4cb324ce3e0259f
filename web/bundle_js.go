package web

import "embed"

// bundle is empty, as the static page has these files beside its engine.
var bundle embed.FS

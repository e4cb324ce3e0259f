// Package tools pins avo, with which `go generate ./internal/codec/...` writes the assembly.
package tools

import _ "github.com/mmcloughlin/avo/build"

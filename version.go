package trowel

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
)

const (
	module      = "github.com/trowel/trowel"
	development = "(devel)"
)

// Version returns the release, or Go's name for the commit, or "(devel)" where the build recorded neither.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return development
}

// build tells programs apart whose outputs may differ. Builds from edited source share a version.
func build() string {
	version := Version()
	if version == development || strings.HasSuffix(version, "+dirty") {
		path, _ := os.Executable()
		if info, err := os.Stat(path); err == nil {
			return fmt.Sprint(version, info.Size(), info.ModTime().UnixNano())
		}
	}
	return version
}

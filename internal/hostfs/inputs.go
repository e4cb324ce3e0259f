package hostfs

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Inputs are the files and folders of a job, which no output may replace.
// They are looked up once, since a job may have thousands of them, and as many outputs.
type Inputs struct{ bySize map[int64][]fs.FileInfo }

// NewInputs leaves out the paths that lead nowhere, such as "".
func NewInputs(paths ...string) Inputs {
	inputs := Inputs{make(map[int64][]fs.FileInfo)}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if info, err := os.Stat(path); err == nil {
			size := lastingSize(info)
			inputs.bySize[size] = append(inputs.bySize[size], info)
		}
	}
	return inputs
}

// lastingSize is 0 for a folder, whose size changes as outputs come into it.
func lastingSize(info fs.FileInfo) int64 {
	if info.IsDir() {
		return 0
	}
	return info.Size()
}

// Hold reports whether an existing path is an input or lies in one, under whatever name or link.
func (in Inputs) Hold(path string) bool { return in.HoldBelow("", path) }

// HoldBelow is Hold for a path in a folder. The folder itself, and the inputs above it, do not count.
func (in Inputs) HoldBelow(folder, path string) bool {
	path, exists := resolve(path)
	if !exists {
		return false
	}
	folder, _ = resolve(folder)
	for ; path != folder; path = filepath.Dir(path) {
		if in.has(path) {
			return true
		}
		if path == filepath.Dir(path) {
			break
		}
	}
	return false
}

func (in Inputs) has(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(in.bySize[lastingSize(info)], func(input fs.FileInfo) bool { return os.SameFile(input, info) })
}

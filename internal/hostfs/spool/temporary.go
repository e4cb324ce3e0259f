//go:build !windows

package spool

import "os"

// temporary returns a file with no name, which cannot outlive us even if we are killed.
func temporary() (*os.File, error) {
	file, err := os.CreateTemp("", "trowel-*")
	if err == nil {
		err = os.Remove(file.Name())
	}
	return file, err
}

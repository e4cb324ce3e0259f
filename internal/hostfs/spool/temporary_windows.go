package spool

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// temporary returns a file that Windows removes once it is closed, even if we are killed.
func temporary() (*os.File, error) {
	name := filepath.Join(os.TempDir(), "trowel-"+rand.Text())
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

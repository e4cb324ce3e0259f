//go:build !(linux || darwin || freebsd || netbsd || openbsd)

package outdir

import "os"

func lockShared(*os.File) bool { return false }

func tryLockAlone(*os.File) bool { return false }

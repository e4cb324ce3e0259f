//go:build !(linux || darwin || freebsd || netbsd || openbsd)

package hostfs

import "os"

func lockShared(*os.File) bool { return false }

func tryLockAlone(*os.File) bool { return false }

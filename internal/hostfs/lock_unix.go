//go:build linux || darwin || freebsd || netbsd || openbsd

package hostfs

import (
	"os"
	"syscall"
)

func lockShared(f *os.File) bool { return syscall.Flock(int(f.Fd()), syscall.LOCK_SH) == nil }

func tryLockAlone(f *os.File) bool {
	return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

// Package threedt runs the 3dt on the PATH, which signs 3DO discs. Trowel itself holds no private key.
package threedt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// Patience is how long 3dt may take for the smallest disc. Each MiB adds a quarter of a second.
var Patience = 20 * time.Second

// Sign has 3dt sign a copy of an image of 2048-byte sectors, and passes that to use.
func Sign(ctx context.Context, size int64, write func(io.Writer) error, use func(signed *io.SectionReader) error) error {
	if runtime.GOOS == "js" {
		return errors.New("signing needs 3dt, which a web page cannot run; use the Trowel program, with 3dt installed")
	}
	program, err := exec.LookPath("3dt")
	if err != nil {
		return errors.New("3dt, which signs discs, is not on the PATH; get it from https://github.com/trapexit/3dt")
	}
	folder, err := hostfs.Temporary()
	if err != nil {
		return err
	}
	defer folder.Close()
	path := filepath.Join(folder.Path, "disc.iso")
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err := cmp.Or(write(file), file.Close()); err != nil {
		return err
	}
	limit := Patience + time.Duration(size>>20)*time.Second/4
	if err := run(ctx, limit, program, "sign", path, "--mark", "false"); err != nil {
		return err
	}
	if file, err = os.Open(path); err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(file, 0, info.Size()))
}

func run(ctx context.Context, limit time.Duration, program string, args ...string) error {
	running, stop := context.WithTimeout(ctx, limit)
	defer stop()
	cmd := exec.CommandContext(running, program, args...)
	said := new(tail)
	cmd.Stdout, cmd.Stderr = said, said
	cmd.WaitDelay = time.Second // in case a program that it started keeps the output open
	switch err := cmd.Run(); {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case running.Err() != nil:
		return fmt.Errorf("3dt did not finish in %v, and was stopped", limit.Round(time.Second))
	default:
		return fmt.Errorf("3dt: %w: %s", err, names.Printable(strings.Join(strings.Fields(string(*said)), " ")))
	}
}

// A tail keeps the end of what a program says, where its reason for failing stands.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 400
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-kept, 0):]
	return len(p), nil
}

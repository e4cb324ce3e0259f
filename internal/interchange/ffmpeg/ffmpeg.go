// Package ffmpeg runs the ffmpeg on the PATH, for the codecs that Trowel leaves to it.
package ffmpeg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// Find says how to get ffmpeg if it is not on the PATH.
func Find() error {
	if runtime.GOOS == "js" {
		return errors.New("this needs ffmpeg, which a web page cannot run; use the Trowel program, with ffmpeg installed")
	}
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		return errors.New("ffmpeg is not on the PATH; " +
			"get it with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`, or from https://ffmpeg.org")
	}
	return nil
}

// A Call is one run of ffmpeg, in a temporary folder of its own.
type Call struct {
	// Args are all the arguments but the output.
	Args []string
	// Inputs write files into the folder, where Args find them by name.
	Inputs map[string]func(io.Writer) error
	// Feed, if not nil, writes to the standard input.
	Feed func(io.Writer) error
	// Output names the file to make, since ffmpeg cannot put an index first in a pipe.
	Output string
}

// Run copies what a call makes to out.
func Run(ctx context.Context, call Call, out io.Writer) error {
	if err := Find(); err != nil {
		return err
	}
	folder, err := call.folder()
	if err != nil {
		return err
	}
	defer folder.Close()
	if call.Feed == nil {
		call.Feed = func(io.Writer) error { return nil }
	}
	if err := run(ctx, folder.Path, append(slices.Clip(call.Args), call.Output), call.Feed); err != nil {
		return err
	}
	made, err := os.Open(filepath.Join(folder.Path, call.Output))
	if err != nil {
		return err
	}
	defer made.Close()
	_, err = io.Copy(out, made)
	return err
}

// folder makes a temporary folder with the call's inputs.
func (call Call) folder() (*hostfs.Scratch, error) {
	folder, err := hostfs.Temporary()
	if err != nil {
		return nil, err
	}
	for name, write := range call.Inputs {
		file, err := os.Create(filepath.Join(folder.Path, name))
		if err == nil {
			err = errors.Join(write(file), file.Close())
		}
		if err != nil {
			folder.Close()
			return nil, err
		}
	}
	return folder, nil
}

func run(ctx context.Context, folder string, args []string, feed func(io.Writer) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(running, "ffmpeg", append([]string{"-hide_banner", "-loglevel", "error", "-y"}, args...)...)
	var said bytes.Buffer
	cmd.Dir, cmd.Stderr = folder, &said
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("ffmpeg: %w", err)
	}
	input := &pipe{Writer: stdin}
	fed := feed(input)
	if fed != nil && !input.broken {
		stop()
	}
	stdin.Close()
	switch err := cmd.Wait(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && (fed == nil || input.broken):
		return fmt.Errorf("ffmpeg: %w: %s", err, names.Printable(strings.Join(strings.Fields(said.String()), " ")))
	}
	return fed
}

// A pipe notes that ffmpeg stopped reading, in which case its own message tells more.
type pipe struct {
	io.Writer
	broken bool
}

func (p *pipe) Write(data []byte) (int, error) {
	n, err := p.Writer.Write(data)
	p.broken = p.broken || err != nil
	return n, err
}

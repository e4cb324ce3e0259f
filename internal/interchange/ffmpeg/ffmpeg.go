// Package ffmpeg runs the ffmpeg on the PATH, for the codecs that Trowel leaves to it.
package ffmpeg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/trowel/trowel/internal/hostfs/names"
)

// Find says how to get ffmpeg if it is not on the PATH.
func Find() error {
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		return errors.New("ffmpeg is not on the PATH; get it with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`, or from https://ffmpeg.org")
	}
	return nil
}

// Run runs ffmpeg in a folder, so that arguments need no paths, while feed writes to its standard input.
func Run(ctx context.Context, folder string, args []string, feed func(io.Writer) error) error {
	if err := Find(); err != nil {
		return err
	}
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

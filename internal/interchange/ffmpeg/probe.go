package ffmpeg

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
)

// DefaultSounds returns the numbers, from 1, of the sound tracks that a call's input marks as the default. It runs ffprobe.
func DefaultSounds(ctx context.Context, input Call) (numbers []int, err error) {
	folder, err := input.folder()
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	query := []string{"-loglevel", "error", "-select_streams", "a", "-show_entries", "stream_disposition=default", "-of", "json"}
	cmd := exec.CommandContext(ctx, "ffprobe", slices.Concat(query, input.Args)...)
	cmd.Dir = folder.Path
	var found struct {
		Streams []struct{ Disposition struct{ Default int } }
	}
	text, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(text, &found)
	}
	if err != nil {
		return nil, fmt.Errorf("ffprobe: %w", err)
	}
	for i, stream := range found.Streams {
		if stream.Disposition.Default != 0 {
			numbers = append(numbers, i+1)
		}
	}
	return numbers, nil
}

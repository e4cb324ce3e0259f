package video

import (
	"fmt"
	"image"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/ffmpeg"
	"github.com/trowel/trowel/internal/interchange/wav"
)

// run runs ffmpeg on an input, with the arguments for its output.
func (in *Imported) run(out io.Writer, input ffmpeg.Call, args ...[]string) error {
	input.Args, input.Output = slices.Concat(words("-nostdin -xerror"), input.Args, slices.Concat(args...)), "out"
	return ffmpeg.Run(in.w.Context, input, out)
}

func words(format string, args ...any) []string { return strings.Fields(fmt.Sprintf(format, args...)) }

// cinepakOutput asks for bare frames that the console can play.
func (in *Imported) cinepakOutput() []string {
	// By the quality, from 1 to 10.
	scales := [...]int{1: 400, 250, 160, 100, 60, 35, 20, 10, 4, 1}
	return words("-c:v cinepak -pix_fmt rgb24 -max_strips 2 -g 30 -q:v %d -f rawvideo", scales[in.w.Int(qualityOption)])
}

func (in *Imported) encodeFrames(size image.Point, count int, frame func(int) (*image.NRGBA, error)) error {
	if err := ffmpeg.Find(); err != nil {
		return fmt.Errorf("%w; or --set encoder=builtin does without it", err)
	}
	input := ffmpeg.Call{Args: words("-f rawvideo -pixel_format rgb0 -video_size %dx%d -i pipe:0", size.X, size.Y)}
	input.Feed = func(w io.Writer) error {
		for n := range count {
			img, err := frame(n)
			if err == nil {
				_, err = w.Write(img.Pix)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return in.run(&in.frames, input, in.cinepakOutput())
}

// contents is what ffmpeg finds in a file.
type contents struct {
	size         image.Point    // zero without pictures
	period, wide [2]int         // fractions: the seconds of a frame, and the shape of a pixel
	tracks       map[string]int // how many there are of "video", "audio" and "subtitle"
}

// readContents reads the comments that head ffmpeg's list of frame checksums. Pictures come first, if there are any.
func readContents(list string) (c contents) {
	c.tracks = make(map[string]int)
	for line := range strings.Lines(list) {
		fmt.Sscanf(line, "#dimensions 0: %dx%d", &c.size.X, &c.size.Y)
		fmt.Sscanf(line, "#tb 0: %d/%d", &c.period[0], &c.period[1])
		fmt.Sscanf(line, "#sar 0: %d/%d", &c.wide[0], &c.wide[1])
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == "#media_type" {
			c.tracks[fields[2]]++
		}
	}
	if c.wide[0] == 0 || c.wide[1] == 0 {
		c.wide = [2]int{1, 1}
	}
	return c
}

// fromVideo reads any file that ffmpeg can, which may be sound alone.
func (in *Imported) fromVideo(file format.EditedFile) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", file.Name(), err)
		}
	}()
	if err := checkWhole(file.Source); err != nil {
		return err
	}
	input := inputOf(file)
	var list strings.Builder
	if err := in.run(&list, input, words("-map 0:V? -map 0:a? -map 0:s? -c:a copy -c:s copy -t 0.2 -f framecrc")); err != nil {
		return err
	}
	c := readContents(list.String())
	sound, err := in.chooseSound(input, c.tracks["audio"])
	if err != nil {
		return err
	}
	if count := c.tracks["video"]; count > 1 {
		in.w.Lose("of the video's %d picture tracks, only the first is taken", count)
	}
	if c.tracks["subtitle"] > 0 {
		in.w.Lose("the video's subtitles are left out, as a stream has none")
	}
	if c.size != (image.Point{}) {
		err = in.encodeVideo(input, c)
	}
	if err != nil || sound == 0 {
		return err
	}
	// Sound that starts late is led in by silence.
	args := words("-map 0:a:%d -af aresample=first_pts=0,aformat=channel_layouts=mono|stereo -map_metadata -1 -f wav", sound-1)
	if err := in.run(&in.samples, input, args); err != nil {
		return err
	}
	info, err := wav.ReadInfo(binio.NewReader(&in.samples, in.samples.Size(), nil, binio.LittleEndian))
	if err == nil {
		in.Sound = info.Sound(&in.samples)
	}
	return err
}

// chooseSound returns the number, from 1, of the sound track to take, or 0 if there is none.
func (in *Imported) chooseSound(input ffmpeg.Call, count int) (int, error) {
	number := in.w.Int(soundTrackOption)
	switch {
	case number > count:
		return 0, fault.DoesNotFit("it has no sound track %d, as it has %d", number, count)
	case count <= 1:
		return count, nil
	case number > 0:
		in.w.Lose("of the video's %d sound tracks, only number %d is taken", count, number)
		return number, nil
	}
	const hint = "--set sound-track=N chooses one, counting from 1"
	defaults, err := ffmpeg.DefaultSounds(in.w.Context, input)
	if err != nil {
		return 0, fmt.Errorf("it has %d sound tracks, and the default one cannot be found (%w); %s", count, err, hint)
	}
	if len(defaults) != 1 {
		return 0, fault.DoesNotFit("it has %d sound tracks, of which %d are marked as the default; %s", count, len(defaults), hint)
	}
	in.w.Lose("of the video's %d sound tracks, only the default one, number %d, is taken; %s", count, defaults[0], hint)
	return defaults[0], nil
}

func inputOf(file format.EditedFile) (input ffmpeg.Call) {
	path := file.HostPath
	if path == "" { // it lies in a container
		path = "in"
		input.Inputs = map[string]func(io.Writer) error{path: file.Stored(nil, 0, file.Size()).CopyTo}
	}
	// A file that is really a playlist must not reach the network.
	input.Args = []string{"-protocol_whitelist", "file", "-i", "file:" + path}
	return input
}

func (in *Imported) encodeVideo(input ffmpeg.Call, c contents) error {
	if in.w.Option(encoderOption) == "builtin" {
		return fault.Unsupported("encoder=builtin takes only animations and the movies that Trowel plays")
	}
	frame, inner, err := in.layout(c.size, float64(c.wide[0])/float64(c.wide[1]))
	if err != nil {
		return err
	}
	if fps := in.w.Int(fpsOption); fps > 0 {
		c.period = [2]int{1, fps}
	} else if c.period[0] == 0 || c.period[1] > 61*c.period[0] {
		return fault.DoesNotFit("the video has more than the screen's 60 frames a second; --set fps=15 drops some")
	}
	filters := words("-map 0:V:0 -vf fps=%d/%d:start_time=0,scale=%d:%d,format=rgb24,pad=%d:%d:%d:%d",
		c.period[1], c.period[0], inner.Dx(), inner.Dy(), frame.X, frame.Y, inner.Min.X, inner.Min.Y)
	if err := in.run(&in.frames, input, filters, in.cinepakOutput()); err != nil {
		return err
	}
	if err := in.openFrames(frame); err != nil {
		return err
	}
	period := time.Second * time.Duration(c.period[0]) / time.Duration(c.period[1])
	in.Movie.Times, in.Movie.End = evenTimes(len(in.Movie.Times), period), time.Duration(len(in.Movie.Times))*period
	return nil
}

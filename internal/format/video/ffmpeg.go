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
	input.Args, input.Output = slices.Concat(input.Args, slices.Concat(args...)), "out"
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
	size         image.Point // zero without pictures
	period, wide [2]int      // fractions: the seconds of a frame, and the shape of a pixel
	hasSound     bool
}

// readContents reads the comments that head ffmpeg's list of frame checksums. Pictures come first, if there are any.
func readContents(list string) (c contents) {
	for line := range strings.Lines(list) {
		fmt.Sscanf(line, "#dimensions 0: %dx%d", &c.size.X, &c.size.Y)
		fmt.Sscanf(line, "#tb 0: %d/%d", &c.period[0], &c.period[1])
		fmt.Sscanf(line, "#sar 0: %d/%d", &c.wide[0], &c.wide[1])
		c.hasSound = c.hasSound || strings.HasPrefix(line, "#sample_rate")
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
	if err := in.run(&list, input, words("-map 0:V:0? -map 0:a:0? -t 0.2 -f framecrc")); err != nil {
		return err
	}
	c := readContents(list.String())
	if c.size != (image.Point{}) {
		err = in.encodeVideo(input, c)
	}
	if err != nil || !c.hasSound {
		return err
	}
	// Sound that starts late is led in by silence.
	args := words("-map 0:a:0 -af aresample=first_pts=0,aformat=channel_layouts=mono|stereo -map_metadata -1 -f wav")
	if err := in.run(&in.samples, input, args); err != nil {
		return err
	}
	info, err := wav.ReadInfo(binio.NewReader(&in.samples, in.samples.Size(), nil, binio.LittleEndian))
	if err == nil {
		in.Sound = info.Sound(&in.samples)
	}
	return err
}

func inputOf(file format.EditedFile) (input ffmpeg.Call) {
	path := file.HostPath
	if path == "" { // it lies in a container
		path = "in"
		input.Inputs = map[string]func(io.Writer) error{path: file.Stored(nil, 0, file.Size()).CopyTo}
	}
	// A file that is really a playlist must not reach the network.
	input.Args = []string{"-nostdin", "-xerror", "-protocol_whitelist", "file", "-i", "file:" + path}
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

package video

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"math"
	"strings"
	"time"

	xdraw "golang.org/x/image/draw"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cinepak"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/spool"
	"github.com/trowel/trowel/media"
)

var (
	sizeOption = format.Option{Key: "size", Help: "when weaving, scale the video to fit WIDTHxHEIGHT, with black bars",
		ForWriting: true, Recodes: true}
	fpsOption = format.Option{Key: "fps", Help: "when weaving, frames a second; by default the video's own",
		Min: 1, Max: 60, ForWriting: true, Recodes: true}
	qualityOption = format.Option{Key: "quality", Help: "when weaving with ffmpeg, how much detail is kept, from 1 to 10",
		Default: "5", Min: 1, Max: 10, ForWriting: true}
	encoderOption = format.Option{Key: "encoder",
		Help:    "when weaving, whose Cinepak encoder to use; ours is quick, but stores every frame whole",
		Default: "ffmpeg", Choices: []string{"ffmpeg", "builtin"}, ForWriting: true}
	soundTrackOption = format.Option{Key: "sound-track",
		Help: "when weaving, which of the video's sound tracks to take; by default the one that it marks as its default",
		Min:  1, Max: 999, ForWriting: true}
)

// ImportOptions are those that Import obeys.
var ImportOptions = []format.Option{sizeOption, fpsOption, qualityOption, encoderOption, soundTrackOption}

// screen is the console's largest, which is PAL's wide one.
var screen = image.Pt(384, 288)

// mostFrames is over four hours at the highest rate. An animation can ask for years in a few bytes.
const mostFrames = 1_000_000

// Imported is a user's file as a movie whose Stored frames are Cinepak, as a sound, or both.
type Imported struct {
	Movie *media.Movie
	Sound *media.Sound

	w               *format.Writing
	then            *media.Movie // what it replaces, or nil
	frames, samples spool.Spool
}

// Import reads a sound, an animation or any video. then is what it replaces, or nil. The result must be closed.
func Import(w *format.Writing, edit format.Edit, then media.Media) (in *Imported, err error) {
	in = &Imported{w: w}
	in.then, _ = then.(*media.Movie)
	m, err := edit.Import()
	switch m := m.(type) {
	case *media.Sound:
		in.Sound = m
	case *media.Movie:
		in.Sound, err = m.Sound, cmp.Or(err, in.fromMovie(m))
	case *media.Picture:
		err = cmp.Or(err, in.fromMovie(in.animate(m)))
	case nil:
		if errors.Is(err, fault.ErrUnsupported) && len(edit.Files) == 1 {
			err = in.fromVideo(edit.Files[0])
		}
	default:
		err = edit.Refuse("a video or a sound")
	}
	if err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

// Close removes the temporary files.
func (in *Imported) Close() {
	in.frames.Close()
	in.samples.Close()
}

// animate keeps the original's times for as many frames as it had.
func (in *Imported) animate(picture *media.Picture) *media.Movie {
	bounds := picture.Bounds()
	movie := &media.Movie{Width: bounds.Dx(), Height: bounds.Dy(), Open: func() media.FrameReader {
		return frameFunc(func(n int) (image.Image, error) {
			frame, canvas := picture.Frames[n], image.NewRGBA(bounds.Sub(bounds.Min))
			draw.Draw(canvas, frame.Image.Bounds().Add(frame.Offset.Sub(bounds.Min)), frame.Image, image.Point{}, draw.Src)
			return canvas, nil
		})
	}}
	if in.then != nil && len(in.then.Times) == len(picture.Frames) {
		movie.Times, movie.End = in.then.Times, in.then.End
		return movie
	}
	for _, frame := range picture.Frames {
		movie.Times = append(movie.Times, movie.End)
		movie.End += cmp.Or(frame.Duration, time.Second/time.Duration(cmp.Or(in.w.Int(fpsOption), 15)))
	}
	return movie
}

type frameFunc func(n int) (image.Image, error)

func (f frameFunc) Frame(n int) (image.Image, error) { return f(n) }

// layout returns the size of the new frames, and where a video of some size goes in them. wide is the shape of its pixels.
func (in *Imported) layout(size image.Point, wide float64) (frame image.Point, inner image.Rectangle, err error) {
	frame, inner = size, image.Rectangle{Max: size}
	if text := in.w.Option(sizeOption); text != "" {
		fmt.Sscanf(strings.ToLower(text), "%dx%d", &frame.X, &frame.Y)
		if frame.X < 4 || frame.Y < 4 || !strings.EqualFold(text, fmt.Sprintf("%dx%d", frame.X, frame.Y)) {
			return frame, inner, fault.DoesNotFit("size is a width and a height, such as 320x240, not %q", text)
		}
		scale := min(float64(frame.X)/(float64(size.X)*wide), float64(frame.Y)/float64(size.Y))
		inner.Max = image.Pt(max(int(float64(size.X)*wide*scale+0.5), 1), max(int(float64(size.Y)*scale+0.5), 1))
		inner = inner.Add(frame.Sub(inner.Max).Div(2))
		if inner.Size() != size {
			in.w.Lose("the video is scaled from %d x %d to %d x %d", size.X, size.Y, inner.Dx(), inner.Dy())
		}
	}
	usual := image.Pt(320, 240)
	if in.then != nil {
		usual = image.Pt(in.then.Width, in.then.Height)
	}
	hint := fmt.Sprintf("--set size=%dx%d scales it", usual.X, usual.Y)
	if frame.X > max(screen.X, usual.X) || frame.Y > max(screen.Y, usual.Y) {
		return frame, inner, fault.DoesNotFit("the video is %d x %d, and the console's screen is at most %d x %d; %s",
			frame.X, frame.Y, screen.X, screen.Y, hint)
	}
	if frame != usual && (in.then != nil || frame.X > usual.X || frame.Y > usual.Y) {
		in.w.Warn("the video is %d x %d, and the game may expect %d x %d; %s", frame.X, frame.Y, usual.X, usual.Y, hint)
	}
	if whole := image.Pt(binio.RoundUp(frame.X, 4), binio.RoundUp(frame.Y, 4)); whole != frame {
		in.w.Note("the video is padded to %d x %d, as Cinepak's sides are multiples of 4", whole.X, whole.Y)
		frame = whole
	}
	return frame, inner, nil
}

func (in *Imported) fromMovie(movie *media.Movie) error {
	size := image.Pt(movie.Width, movie.Height)
	frame, inner, err := in.layout(size, 1)
	if err != nil {
		return err
	}
	times, fps := movie.Times, in.w.Int(fpsOption)
	if movie.Stored != nil && movie.Stored.FourCC == "cvid" && fps == 0 && in.w.Option(sizeOption) == "" {
		in.w.Note("the Cinepak frames are copied")
		in.Movie = movie
		return nil
	}
	if fps > 0 {
		count := math.Round(movie.End.Seconds() * float64(fps))
		if count > mostFrames {
			return fault.DoesNotFit("at %d a second it has %.0f frames, and the limit is %d", fps, count, mostFrames)
		}
		times = evenTimes(int(count), time.Second/time.Duration(fps))
	}
	frames, canvas := movie.Open(), image.NewRGBA(image.Rectangle{Max: frame})
	next := func(n int) (*image.NRGBA, error) {
		if fps > 0 {
			n = movie.FrameAt(times[n] + time.Millisecond)
		}
		img, err := frames.Frame(n)
		if err = cmp.Or(err, in.w.Context.Err()); err != nil {
			return nil, err
		}
		// Premultiplied colours are those of the picture over black.
		if inner.Size() == size {
			draw.Draw(canvas, inner, img, img.Bounds().Min, draw.Src)
		} else {
			xdraw.CatmullRom.Scale(canvas, inner, img, img.Bounds(), draw.Src, nil)
		}
		return (*image.NRGBA)(canvas), nil
	}
	if in.w.Option(encoderOption) == "builtin" {
		err = in.encodeBuiltin(len(times), next)
	} else {
		err = in.encodeFrames(frame, len(times), next)
	}
	if err == nil {
		err = in.openFrames(frame)
	}
	if err == nil && len(in.Movie.Times) != len(times) {
		err = fmt.Errorf("the encoder made %d frames of %d", len(in.Movie.Times), len(times))
	}
	if err == nil {
		in.Movie.Times, in.Movie.End, in.Movie.SoundStart = times, movie.End, movie.SoundStart
	}
	return err
}

func evenTimes(count int, period time.Duration) []time.Duration {
	times := make([]time.Duration, max(count, 1))
	for n := range times {
		times[n] = time.Duration(n) * period
	}
	return times
}

func (in *Imported) encodeBuiltin(count int, frame func(int) (*image.NRGBA, error)) error {
	for n := range count {
		img, err := frame(n)
		if err == nil {
			_, err = in.frames.Write(cinepak.Encode(img))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// openFrames makes the movie of the encoder's frames, each of which states its size. Its times are all 0.
func (in *Imported) openFrames(size image.Point) (err error) {
	src := format.NewSource("frames", &in.frames, in.frames.Size(), nil, format.Env{Limits: in.w.Limits})
	var packets []Packet
	for r := src.BigEndian(); r.Remaining() > 0; {
		p := Packet{Offset: r.Offset(), Key: r.U8("kind") == 0, Size: int32(r.U24("size"))}
		r.Skip("frame", int64(p.Size)-4)
		if r.Err() != nil {
			return fmt.Errorf("the encoder's frames: %w", r.Err())
		}
		packets = append(packets, p)
	}
	if len(packets) == 0 {
		return fault.Damaged("the video has no frames")
	}
	in.w.Lose("the pictures are compressed as Cinepak")
	if in.Movie, err = Open(src, "cvid", size.X, size.Y, packets); err == nil {
		in.Movie.Times = make([]time.Duration, len(packets))
	}
	return err
}

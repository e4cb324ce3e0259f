package cli

import (
	"io"
	"os"
	"path"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progressBar draws a bar while standard error is a terminal that no JSON runs through. Otherwise update is nil.
func (a *app) progressBar() (update func(done float64, path string), finish func()) {
	if a.quiet || !isTerminal(a.stderr) || a.json && isTerminal(a.stdout) {
		return nil, func() {}
	}
	const steps = 10_000
	var current atomic.Value
	current.Store("")
	bars := mpb.New(mpb.WithOutput(a.stderr), mpb.WithWidth(32))
	style := mpb.BarStyle().Lbound("").Rbound("").Filler("█").Tip("█").Padding("░")
	name := decor.Any(func(decor.Statistics) string { return "  " + current.Load().(string) })
	bar := bars.New(steps+1, style, // one more, as a bar that completes can no longer be taken away
		mpb.PrependDecorators(decor.Percentage(decor.WC{W: 6})),
		mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_MMSS), name))
	update = func(done float64, at string) {
		current.Store(path.Base(at))
		bar.SetCurrent(int64(done * steps))
	}
	return update, func() {
		bar.Abort(true)
		bars.Wait()
	}
}

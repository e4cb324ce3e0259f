package cli

import (
	"os"
	"path"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// progressBar draws a bar while standard error is a terminal. Otherwise update is nil.
func (a *app) progressBar() (update func(done float64, path string), finish func()) {
	file, ok := a.stderr.(*os.File)
	if a.quiet || !ok || !term.IsTerminal(int(file.Fd())) {
		return nil, func() {}
	}
	const steps = 10_000
	var current atomic.Value
	current.Store("")
	bars := mpb.New(mpb.WithOutput(file), mpb.WithWidth(32))
	bar := bars.New(steps+1, mpb.BarStyle().Lbound("").Rbound("").Filler("█").Tip("█").Padding("░"),
		mpb.PrependDecorators(decor.Percentage(decor.WC{W: 6})),
		mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_MMSS), decor.Any(func(decor.Statistics) string { return "  " + current.Load().(string) })))
	update = func(done float64, at string) {
		current.Store(path.Base(at))
		bar.SetCurrent(int64(done * steps))
	}
	return update, func() {
		bar.Abort(true)
		bars.Wait()
	}
}

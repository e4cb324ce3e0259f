package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// A collecting says how much garbage may gather: a percentage of what is in use, and some bytes on top of that.
type collecting struct{ percent, slack int }

func collectingFor(command string) collecting {
	switch command {
	case "convert", "extract": // they keep little and allocate much, and this saves a mod's conversion a sixth of its time
		return collecting{100, 20 << 20}
	case "identify": // little but the names stays in memory
		return collecting{200, 4 << 20}
	case "serve": // or full caches would take twice their budget
		return collecting{40, 4 << 20}
	}
	return collecting{100, 4 << 20} // more would cost more in page faults than it saves
}

// ballast is never touched, so it takes no memory. The collector counts it as in use, which gives the slack.
//
//lint:ignore U1000 it works by being held, and nothing reads it
var ballast []byte

// apply leaves the collector alone if the user has set it.
func (c collecting) apply() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// Making the ballast starts a collection, which a short run can do without. So it waits for the first one,
	// and that is put off by the percentage, which also scales the size at which it comes.
	const usualFirstSize = 4 << 20
	debug.SetGCPercent(100 * (usualFirstSize + c.slack) / usualFirstSize)
	runtime.AddCleanup(new(*byte), func(c collecting) {
		ballast = make([]byte, c.slack)
		debug.SetGCPercent(c.percent)
	}, c)
}

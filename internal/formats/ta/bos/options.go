package bos

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/fault"
)

// A Dialect says whose code the compiler gives.
type Dialect string

// The dialects.
const (
	C        Dialect = "c"        // Cavedog's, but that pieces must be declared
	Cavedog  Dialect = "cavedog"  // of the retail game
	Scriptor Dialect = "scriptor" // of most mods
)

// A Scale is what [1] or <1> stands for, as it was written: a number, or one over another.
type Scale string

// The usual scales.
const (
	GameLength    Scale = "163840"
	ExactAngle    Scale = "65536/360"
	ScriptorAngle Scale = "182"
)

// ratio returns the two numbers of a scale.
func (s Scale) ratio() (over, under float64, ok bool) {
	first, second, divided := strings.Cut(string(s), "/")
	if !divided {
		second = "1"
	}
	over, _ = strconv.ParseFloat(first, 64)
	under, _ = strconv.ParseFloat(second, 64)
	return over, under, !strings.Contains(string(s), " ") && over/under >= 1 && over/under <= 1<<24
}

func (s Scale) factor() float64 {
	over, under, _ := s.ratio()
	return over / under
}

// Options say how source is read and written. Each has a default for its zero value.
type Options struct {
	Dialect       Dialect
	Linear, Angle Scale
	// Version is the COB's. By default it is the lowest that holds the program.
	Version uint32
	Limits  fault.Limits
	Warn    func(format string, args ...any)

	// scriptorReturns gives Scriptor's code for an empty script and a bare return, in any dialect.
	scriptorReturns bool
}

// The keys of Set.
const (
	DialectKey = "dialect"
	LinearKey  = "linear-scale"
	AngleKey   = "angle-scale"
	VersionKey = "cob-version"
	returnsKey = "returns"
)

// Set changes an option by the name that users know.
func (o *Options) Set(key, value string) error {
	_, _, isScale := Scale(value).ratio()
	version, versionErr := strconv.ParseUint(value, 10, 32)
	dialect := Dialect(strings.ToLower(value))
	switch {
	case key == DialectKey && (dialect == C || dialect == Cavedog || dialect == Scriptor):
		o.Dialect = dialect
	case key == LinearKey && isScale:
		o.Linear = Scale(value)
	case key == AngleKey && isScale:
		o.Angle = Scale(value)
	case key == LinearKey || key == AngleKey:
		return fmt.Errorf("%s is a number from 1 to %d, such as 182 or 65536/360, not %.40q", key, 1<<24, value)
	case key == VersionKey && versionErr == nil:
		o.Version = uint32(version)
	case key == returnsKey && dialect == Scriptor:
		o.scriptorReturns = true
	default:
		return fmt.Errorf("%.40q cannot be %.40q", key, value)
	}
	return nil
}

func (o Options) withDefaults() Options {
	if o.Dialect == Scriptor {
		o.Angle, o.scriptorReturns = cmp.Or(o.Angle, ScriptorAngle), true
	}
	o.Dialect, o.Linear, o.Angle = cmp.Or(o.Dialect, C), cmp.Or(o.Linear, GameLength), cmp.Or(o.Angle, ExactAngle)
	o.Limits = cmp.Or(o.Limits, fault.DefaultLimits())
	if o.Warn == nil {
		o.Warn = func(string, ...any) {}
	}
	return o
}

// The mark is a comment with which source keeps its meaning under any settings. Other compilers pass over it.
const (
	markStart   = "// Trowel BOS "
	markVersion = "1"
)

func (o Options) mark() string {
	line := fmt.Sprintf("%s%s: %s=%s %s=%s", markStart, markVersion, LinearKey, o.Linear, AngleKey, o.Angle)
	if o.Version != 0 {
		line += fmt.Sprintf(" %s=%d", VersionKey, o.Version)
	}
	if o.scriptorReturns {
		line += fmt.Sprintf(" %s=%s", returnsKey, Scriptor)
	}
	return line
}

// findMark returns the offset of the first mark that has only blanks before it on its line, or -1.
func findMark(text string) int {
	for from := 0; ; {
		found := strings.Index(text[from:], markStart)
		if found < 0 {
			return -1
		}
		start := from + found
		before := strings.TrimRight(text[:start], " \t")
		if before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "\r") {
			return start
		}
		from = start + len(markStart)
	}
}

// marked returns the options with what the file's mark says, if it has one.
func (o Options) marked(file *File) (Options, error) {
	start := findMark(file.Text)
	if start < 0 {
		return o, nil
	}
	at := position{file, 1, 1}
	at.pass(file.Text[:start])
	size, _ := scan(file.Text[start:])
	version, settings, _ := strings.Cut(file.Text[start+len(markStart):start+size], ":")
	if version != markVersion {
		err := fault.Unsupported("it is marked as version %.20q, and this Trowel reads version %s", version, markVersion)
		return o, fmt.Errorf("%s: %w", at.where(), err)
	}
	given := o
	for setting := range strings.FieldsSeq(settings) {
		key, value, _ := strings.Cut(setting, "=")
		if err := o.Set(key, value); err != nil {
			return o, at.mistake("%v", err)
		}
	}
	if given.Warn != nil && (overruled(given.Linear, o.Linear) || overruled(given.Angle, o.Angle) ||
		overruled(given.Dialect, o.Dialect) || overruled(given.Version, o.Version)) {
		given.Warn("%s: this line's settings count, and not those that were given; change them here", at.where())
	}
	return o, nil
}

func overruled[T comparable](given, used T) bool {
	var unset T
	return given != unset && given != used
}

package bos

import "fmt"

// remarks gathers the warnings of one compilation.
type remarks struct {
	dialect  Dialect
	warnings []string
	leftOut  int
}

func (r *remarks) warn(at position, format string, args ...any) {
	const mostWarnings = 50
	if len(r.warnings) == mostWarnings {
		r.leftOut++
		return
	}
	r.warnings = append(r.warnings, at.where()+": "+fmt.Sprintf(format, args...))
}

// slip is for a mistake that Scriptor passes over, and that mods therefore have. In its dialect it is only a warning.
func (r *remarks) slip(at position, format string, args ...any) error {
	if r.dialect != Scriptor {
		return at.mistake(format+"; --set dialect=scriptor passes over it, as that compiler does", args...)
	}
	r.warn(at, format, args...)
	return nil
}

func (r *remarks) tell(warn func(format string, args ...any)) {
	for _, warning := range r.warnings {
		warn("%s", warning)
	}
	if r.leftOut > 0 {
		warn("%d more warnings are left out", r.leftOut)
	}
}

// Package fault defines the kinds of error that file data can cause, and the
// limits that keep hostile data from using up the machine.
package fault

import (
	"errors"
	"fmt"
	"strings"
)

// The kinds of error, for errors.Is.
var (
	ErrDamaged     = errors.New("damaged")
	ErrUnsupported = errors.New("unsupported")
	ErrLimit       = errors.New("over a limit")
	// ErrDoesNotFit marks an edit that a format cannot hold, or not without a loss that nobody asked for.
	ErrDoesNotFit = errors.New("does not fit")
	// ErrUnsigned marks a disc that needs to be signed, and could not be.
	ErrUnsigned = errors.New("it must be signed")
	// ErrInternal marks a panic that Guard caught: a bug of ours, never of the file.
	ErrInternal = errors.New("internal error")
)

// Damaged reports data that breaks the rules of its format.
func Damaged(format string, args ...any) error { return of(ErrDamaged, format, args) }

// DamagedAt reports damage in a named field.
func DamagedAt(field string, offset int64, format string, args ...any) error {
	return Damaged("%s at offset %d: %s", field, offset, fmt.Sprintf(format, args...))
}

// Unsupported reports valid data that Trowel cannot read or write.
func Unsupported(format string, args ...any) error { return of(ErrUnsupported, format, args) }

// OverLimit reports data that asks for more than Limits allows.
func OverLimit(format string, args ...any) error {
	return of(ErrLimit, format+" (--raise-limits allows more)", args)
}

// DoesNotFit refuses an edit. The text gives the limit, and the option or the change that would make it fit.
func DoesNotFit(format string, args ...any) error { return of(ErrDoesNotFit, format, args) }

func of(kind error, format string, args []any) error {
	return fmt.Errorf("%w: %w", kind, fmt.Errorf(format, args...))
}

// Guard turns a panic into *err. Deferred around one asset, it is the last
// resort that keeps a bug from costing the rest of a disc.
func Guard(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w, please report it: %v", ErrInternal, cause)
	}
}

// Losses gathers the errors of work that goes on after each. It keeps the
// first few and counts the rest, so a ruined movie gives one readable line.
// The zero value is ready to use.
type Losses struct {
	kept []error
	more int
}

const lossesKept = 5

// Add records err, unless it is nil or says the same as one already kept.
func (l *Losses) Add(err error) {
	if err == nil {
		return
	}
	for _, kept := range l.kept {
		if kept.Error() == err.Error() {
			return
		}
	}
	if len(l.kept) < lossesKept {
		l.kept = append(l.kept, err)
	} else {
		l.more++
	}
}

// Err returns all that was added as one error, or nil.
func (l *Losses) Err() error {
	switch len(l.kept) {
	case 0:
		return nil
	case 1:
		return l.kept[0]
	}
	return joined(*l)
}

// Join is errors.Join for a message of one line.
func Join(errs ...error) error {
	var all Losses
	for _, err := range errs {
		all.Add(err)
	}
	return all.Err()
}

type joined Losses

func (j joined) Unwrap() []error { return j.kept }

func (j joined) Error() string {
	var texts []string
	for _, err := range j.kept {
		texts = append(texts, err.Error())
	}
	if j.more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", j.more))
	}
	return strings.Join(texts, "; ")
}

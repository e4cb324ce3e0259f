package format

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/trowel/trowel/internal/fault"
)

// A log is what a job has noticed in a Source and its views.
type log struct {
	mu                   sync.Mutex
	warnings             []string
	said                 map[string]bool
	more                 int
	losses               fault.Losses
	usedName, usedOthers atomic.Bool
}

// Used reports whether the job has looked at the name, or at other files.
// Convert needs to know before it reuses a result for the same bytes.
func (s *Source) Used() (name, otherFiles bool) {
	return s.log.usedName.Load(), s.log.usedOthers.Load()
}

// maxWarnings bounds the memory that a file of nothing but quirks can take.
const maxWarnings = 10_000

// Warn notes a quirk that loses nothing. Repeats are dropped.
func (s *Source) Warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	switch {
	case s.log.said[text]:
	case len(s.log.warnings) == maxWarnings:
		s.log.more++
	default:
		if s.log.said == nil {
			s.log.said = make(map[string]bool)
		}
		s.log.said[text] = true
		s.log.warnings = append(s.log.warnings, text)
	}
}

// Warnings returns the warnings so far.
func (s *Source) Warnings() []string {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	warnings := slices.Clone(s.log.warnings)
	if s.log.more > 0 {
		warnings = append(warnings, fmt.Sprintf("%d more warnings are left out", s.log.more))
	}
	return warnings
}

// Lose notes that the part being decoded comes out wrong, where no error can be returned, as for a damaged companion.
func (s *Source) Lose(err error) {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	s.log.losses.Add(err)
}

// TakeLosses returns what Lose has noted since the last call, or nil.
func (s *Source) TakeLosses() error {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	err := s.log.losses.Err()
	s.log.losses = fault.Losses{}
	return err
}

package format

import (
	"fmt"

	"github.com/trowel/trowel/internal/fault"
)

// A CharsetError says that a file is text, and not in the character set in which it was read. Convert copies such a file.
type CharsetError struct{ Charset string }

func (e *CharsetError) Error() string {
	return fmt.Sprintf("some of its bytes are not %s; name its character set with --set charset=NAME", e.Charset)
}

// Is makes the error one of the kind fault.ErrUnsupported.
func (*CharsetError) Is(target error) bool { return target == fault.ErrUnsupported }

package format

import "github.com/trowel/trowel/internal/fault"

// CheckOffset refuses an option that passes over all of the file.
func (s *Source) CheckOffset(option Option) error {
	if offset := int64(s.Int(option)); offset > 0 && offset >= s.size {
		return fault.Damaged("the %s %d lies past the end of the file, which has %d bytes", option.Key, offset, s.size)
	}
	return nil
}

package floor

import (
	"fmt"
	"math"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// The two entries of a floor, which make a model only together.
var (
	Rooms = entryFormat("rooms", func(src *format.Source) (int, error) {
		rooms, err := readRooms(src)
		return len(rooms), err
	})
	Cameras = entryFormat("cameras", func(src *format.Source) (int, error) {
		cameras, err := readCameras(src, math.MaxInt)
		return len(cameras), err
	})
)

func entryFormat(name string, count func(*format.Source) (int, error)) *format.Format {
	return &format.Format{
		ID:       "aitd-" + name,
		Title:    "Alone in the Dark " + name + " (exported with their floor)",
		Kind:     media.KindOther,
		Evidence: format.Documented,
		Describe: func(src *format.Source) (format.Facts, error) {
			n, err := count(src)
			return format.Facts{name: n}, err
		},
	}
}

func readRooms(src *format.Source) ([]*room, error) { return records(src, "room", newParser(src).room) }

func readCameras(src *format.Source, rooms int) ([]*camera, error) {
	p := newParser(src)
	return records(src, "camera", func(r *binio.Reader) *camera { return p.camera(r, rooms) })
}

// Read takes a floor's two entries. cameras is nil if that entry is lost.
func Read(rooms, cameras *format.Source) (*Floor, error) {
	f := new(Floor)
	var lostRooms, lostCameras error
	f.rooms, lostRooms = readRooms(rooms)
	if f.rooms == nil {
		return nil, inEntry(0, lostRooms)
	}
	if cameras != nil {
		f.cameras, lostCameras = readCameras(cameras, len(f.rooms))
	}
	return f, fault.Join(inEntry(0, lostRooms), inEntry(1, lostCameras))
}

// inEntry names the entry from whose start an error's offsets count.
func inEntry(number int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("entry %d: %w", number, err)
}

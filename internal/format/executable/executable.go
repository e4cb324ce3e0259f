// Package executable holds what the programs of the 3DO and of the M2 share.
package executable

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/trowel/trowel/internal/analysis/disasm"
	"github.com/trowel/trowel/internal/analysis/program"
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/elf"
)

// HeaderSize is that of the binary header.
const HeaderSize = 128

// A Header is the binary header, by which the system knows a program.
type Header struct {
	Flags         uint8
	SignatureAt   uint32
	SignatureSize uint32
	Facts         format.Facts
}

// epoch is the time from which the consoles count.
var epoch = time.Date(1993, 1, 1, 0, 0, 0, 0, time.UTC)

var roles = map[uint8]string{4: "folio", 5: "task", 13: "driver", 15: "device", 17: "error texts"}

// ReadHeader reads the binary header.
func ReadHeader(from *binio.Reader) (h Header) {
	r := from.Section("binary header", HeaderSize)
	version := func(name string) string { return fmt.Sprintf("%d.%d", r.U8(name+" version"), r.U8(name+" revision")) }
	h.Facts = format.Facts{}
	r.Skip("list links", 8)
	r.U8("subsystem")
	if role := roles[r.U8("kind")]; role != "" {
		h.Facts["role"] = role
	}
	r.U8("priority")
	r.Skip("node fields", 9)
	h.Facts["version"] = version("program")
	r.Skip("item fields", 14)
	h.Flags = r.U8("flags")
	h.Facts["os_version"] = version("OS")
	r.U8("reserved")
	h.Facts["stack"] = int(r.U32("stack size"))
	r.U32("free space")
	h.SignatureAt = r.U32("signature offset")
	h.SignatureSize = r.U32("signature size")
	r.U32("time slice")
	r.U32("reserved")
	h.Facts["name"] = r.Padded("name", 32)
	if seconds := r.U32("build time"); seconds != 0 {
		h.Facts["built"] = epoch.Add(time.Duration(seconds) * time.Second).Format(time.DateOnly)
	}
	r.Skip("reserved", r.Remaining())
	return h
}

// Targets returns the outputs of a format that loads programs.
func Targets(load func(*format.Source) (*program.Program, error)) []format.Target {
	write := func(src *format.Source, out format.Output) error {
		p, lost := load(src)
		if p == nil {
			return lost
		}
		err := out.File(".elf", func(w io.WriteSeeker) error {
			listing := disasm.New(p)
			_, err := w.Write(elf.Encode(p, listing.Symbols(), listing.IsCode))
			return err
		})
		return cmp.Or(err, lost)
	}
	return []format.Target{{ID: "elf", Title: "Standard ELF, unpacked and relocated, with symbols", Write: write}}
}

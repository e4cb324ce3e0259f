package cdsector

import "encoding/binary"

// The offsets in a raw sector, and the shape of its parity.
const (
	headerAt  = 12
	modeAt    = 15
	submodeAt = 18 // of mode 2, and again 4 bytes on
	pParityAt = 2076
	qParityAt = 2248
	pColumns  = 86
	pRows     = 24
	qLines    = 52
	qSteps    = 43
)

// The bits of the submode.
const (
	holdsData = 0x08
	form2     = 0x20
)

// MaxBlocks is how many blocks have an address: 100 minutes, less the two seconds before the first track.
const MaxBlocks = 100*60*75 - 150

// Mend computes all that goes around the data of a sector of this layout. A blank sector also gets the block's header.
func (l Layout) Mend(sector []byte, block int64) {
	raw := sector
	switch l {
	case Plain:
		return
	case Mode2:
		raw = append(make([]byte, RawSize-Mode2Size, RawSize), sector...)
		defer copy(sector, raw[RawSize-Mode2Size:])
	}
	if string(raw[:len(Sync)]) != Sync {
		frame := block + usualLead
		bcd := func(n int64) byte { return byte(n/10<<4 | n%10) }
		copy(raw[headerAt:], []byte{bcd(frame / 75 / 60), bcd(frame / 75 % 60), bcd(frame % 75), 2})
		if l.Offset == Mode1.Offset {
			raw[modeAt] = 1
			clear(raw[pParityAt-8 : pParityAt])
		} else if [8]byte(raw[16:]) == [8]byte{} {
			raw[submodeAt], raw[submodeAt+4] = holdsData, holdsData
		}
	}
	seal(raw)
}

// seal computes the sync, the EDC and the parity of a mode 1 or mode 2 form 1 sector.
func seal(sector []byte) {
	copy(sector, Sync)
	from, to := 0, 16+DataSize
	if sector[modeAt] == 2 {
		from, to = 16, 24+DataSize
	}
	binary.LittleEndian.PutUint32(sector[to:], edc(sector[from:to]))
	Restore(sector)
}

// Restore computes the sync and the parity of a sector whose other bytes are right.
func Restore(sector []byte) {
	copy(sector, Sync)
	header := [4]byte(sector[headerAt:])
	if sector[modeAt] == 2 { // mode 2 leaves its address out of the parity
		clear(sector[headerAt:16])
	}
	writeP(sector)
	writeQ(sector)
	copy(sector[headerAt:], header[:])
}

// double multiplies each of eight bytes by 2 in GF(256) with the polynomial 0x11D.
func double(x uint64) uint64 {
	return x&0x7F7F7F7F7F7F7F7F<<1 ^ x>>7&0x0101010101010101*0x1D
}

// thirds divides by 3 in that field.
var thirds = func() (table [256]byte) {
	for n := range uint64(256) {
		table[byte(double(n)^n)] = byte(n)
	}
	return table
}()

// writeChecks stores the two check bytes of up to eight lists from their weighted and plain sums.
func writeChecks(first, second []byte, weighted, plain uint64) {
	weighted = double(weighted) ^ plain
	for i := range min(len(first), 8) {
		first[i] = thirds[byte(weighted>>(8*i))]
		second[i] = first[i] ^ byte(plain>>(8*i))
	}
}

// writeP works on eight neighbouring columns at a time.
func writeP(sector []byte) {
	for column := 0; column < pColumns; column += 8 {
		var weighted, plain uint64
		for row := range pRows {
			s := binary.LittleEndian.Uint64(sector[headerAt+column+row*pColumns:])
			weighted, plain = double(weighted^s), plain^s
		}
		writeChecks(sector[pParityAt+column:pParityAt+pColumns], sector[pParityAt+pColumns+column:], weighted, plain)
	}
}

// writeQ works on four pairs of diagonals at a time.
func writeQ(sector []byte) {
	const covered = qParityAt - headerAt
	data := sector[headerAt:]
	for line := 0; line < qLines; line += 8 {
		var weighted, plain uint64
		at := line / 2 * pColumns
		for range qSteps {
			var s uint64
			for pair, next := 0, at; pair < 4; pair, next = pair+1, next+pColumns {
				if next >= covered {
					next -= covered
				}
				s |= uint64(binary.LittleEndian.Uint16(data[next:])) << (16 * pair)
			}
			weighted, plain = double(weighted^s), plain^s
			at += pColumns + 2
			if at >= covered {
				at -= covered
			}
		}
		writeChecks(sector[qParityAt+line:qParityAt+qLines], sector[qParityAt+qLines+line:], weighted, plain)
	}
}

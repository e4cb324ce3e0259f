package mpeg1

var neutralDC = [3]int{128, 128, 128}

func (d *decoder) forgetMotion() {
	d.forward.x, d.forward.y, d.backward.x, d.backward.y = 0, 0, 0, 0
}

// skipMacroblock copies in a P picture, and repeats the last macroblock's motion in a B picture.
func (d *decoder) skipMacroblock(column, row int) {
	d.lastDC = neutralDC
	if d.picture == P {
		d.forgetMotion()
	}
	d.move(column, row, d.lastKind)
}

func (d *decoder) move(column, row int, kind uint8) {
	ahead := kind&hasBoth != hasBackward
	if f := &d.forward; ahead {
		predict(d.out, f.from, column, row, f.x<<f.wholePixel, f.y<<f.wholePixel, false)
	}
	if b := &d.backward; kind&hasBackward != 0 {
		predict(d.out, b.from, column, row, b.x<<b.wholePixel, b.y<<b.wholePixel, ahead)
	}
}

func (d *decoder) readMacroblock(column, row int) {
	kind := uint8(d.readCode(&d.kind[d.picture]))
	d.lastKind = kind
	if kind&hasScale != 0 {
		d.scale = d.read(5)
	}
	if kind&isIntra != 0 || d.picture == P && kind&hasForward == 0 {
		d.forgetMotion()
	}
	if kind&hasForward != 0 {
		d.readVector(&d.forward)
	}
	if kind&hasBackward != 0 {
		d.readVector(&d.backward)
	}
	pattern, intra := 0, kind&isIntra != 0
	if kind&hasPattern != 0 {
		pattern = d.readCode(&d.pattern)
	}
	if intra {
		pattern = 0b111111
	} else {
		d.lastDC = neutralDC
		d.move(column, row, kind)
	}
	for n := 0; pattern&0b111111 != 0 && !d.bad; n, pattern = n+1, pattern<<1 {
		if pattern&0b100000 == 0 {
			continue
		}
		switch out := d.out; n {
		case 4:
			d.readBlock(intra, 1, out.Cb[8*(row*out.CStride+column):], out.CStride)
		case 5:
			d.readBlock(intra, 2, out.Cr[8*(row*out.CStride+column):], out.CStride)
		default:
			d.readBlock(intra, 0, out.Y[(16*row+n&2*4)*out.YStride+16*column+n&1*8:], out.YStride)
		}
	}
}

func (d *decoder) readVector(dir *direction) {
	dir.x = d.readMotion(dir.x, dir.extraBits)
	dir.y = d.readMotion(dir.y, dir.extraBits)
}

func (d *decoder) readMotion(last, extraBits int) int {
	code := d.readCode(&d.motion)
	if code == 0 {
		return last
	}
	negative := d.read(1) == 1
	change := (code-1)<<extraBits + d.read(extraBits) + 1
	if negative {
		change = -change
	}
	unused := 32 - 5 - extraBits // vectors wrap around
	return int(int32(last+change) << unused >> unused)
}

func (d *decoder) readBlock(intra bool, plane int, pix []byte, stride int) {
	var rows uint8
	var last int
	if intra {
		if size := d.readCode(&d.dc[min(plane, 1)]); size > 0 {
			change := d.read(size)
			if change>>(size-1) == 0 {
				change -= 1<<size - 1
			}
			d.lastDC[plane] += change
		}
		d.block[0] = int32(8 * d.lastDC[plane])
		rows, last = d.readCoefficients(0, 0, &d.sequence.intra)
	} else {
		rows, last = d.readCoefficients(-1, 1, &d.sequence.inter)
	}
	if last == 0 {
		addFlat(pix, stride, int(d.block[0]+4)>>3, intra)
		d.block[0] = 0
	} else {
		addBlock(pix, stride, &d.block, rows|1, intra)
	}
}

// readCoefficients goes on from place n in scan order. It returns a bit for each row that it wrote to, and the last place.
func (d *decoder) readCoefficients(n, bias int, weights *[64]uint8) (rows uint8, last int) {
	data, pos, t, scale := d.data, d.pos, d.tables, d.scale
	for {
		word := wordAt(data, pos)
		c := t.short[word>>54]
		if word>>58 == 0 {
			c = t.long[word>>48&1023]
		} else if n < 0 && word>>63 == 1 { // a block cannot start with its end, so this code is a bit shorter there
			c = coefficient{level: 1, length: 1}
		}
		level, sign := int(c.level), int(int64(word<<(c.length&63))>>63)
		switch {
		case level != 0:
			n, pos = n+int(c.run)+1, pos+int(c.length)+1
		case c.length == endLength:
			d.pos = pos + endLength
			return rows, n
		case c.length == escapeLength:
			n, pos, level = n+int(word>>52&63)+1, pos+20, int(int8(word>>44))
			if level&0x7F == 0 {
				pos, level = pos+8, 2*level+int(uint8(word>>36))
			}
			sign = level >> 16
			level = level ^ sign - sign
		default:
			n = 64
		}
		if uint(n) > 63 {
			d.bad = true
			return rows, n
		}
		// Odd values keep the rounding of different decoders from drifting apart.
		level = (2*level + bias) * scale * int(weights[n]) >> 4
		if level != 0 {
			level = min((level-1)|1, 2047)
		}
		at := zigzag[n] & 63
		d.block[at] = int32(level ^ sign - sign)
		rows |= 1 << (at >> 3)
	}
}

package binio

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
)

func TestNumbersInBothOrders(t *testing.T) {
	data := []byte{0xFF, 0xFE, 1, 2, 3, 1, 2, 3, 4}
	for order, want := range map[Order][3]int64{BigEndian: {-2, 0x010203, 0x01020304}, LittleEndian: {-257, 0x030201, 0x04030201}} {
		r := FromBytes(data, order)
		if got := [3]int64{int64(r.S16("a")), int64(r.U24("b")), int64(r.U32("c"))}; got != want || r.Err() != nil {
			t.Errorf("little-endian %v: %x, %v", order, got, r.Err())
		}
	}
}

func TestTheFirstFailureSticksAndNamesItsField(t *testing.T) {
	r := FromBytes([]byte("12345678"), BigEndian)
	r.Skip("magic", 2)
	entry := r.Section("entry", 3)
	entry.U16("id")
	entry.U32("size")
	if r.U8("later") != 0 || r.Remaining() != 0 {
		t.Error("reading went on after a failure")
	}
	if err := r.Recover(); !errors.Is(err, fault.ErrDamaged) || !strings.Contains(err.Error(), "entry size at offset 4") {
		t.Errorf("the error is %v", err)
	}
	if got := r.U8("later"); got != '6' {
		t.Errorf("after recovering, the next byte is %q", got)
	}
}

func TestFitsRefusesACountThatTheFileCannotHold(t *testing.T) {
	for count, want := range map[int64]int{2: 2, 3: 0, -1: 0, 1 << 62: 0} {
		r := FromBytes(make([]byte, 10), BigEndian)
		if got := r.Fits(count, 4); got != want || (r.Err() == nil) != (want > 0) {
			t.Errorf("%d items give %d, %v", count, got, r.Err())
		}
	}
}

func TestReadsThroughTheBufferEqualTheFile(t *testing.T) {
	random, data := rand.NewChaCha8([32]byte{}), make([]byte, 300_000)
	random.Read(data)
	r, pick := NewReader(bytes.NewReader(data), int64(len(data)), data[:64], BigEndian), rand.New(random)
	for range 2000 {
		size := pick.Int64N(1 << pick.IntN(18))
		at := pick.Int64N(int64(len(data)) - size)
		if r.Goto("piece", at); !bytes.Equal(r.Bytes("piece", size), data[at:at+size]) {
			t.Fatalf("%d bytes at %d differ: %v", size, at, r.Err())
		}
	}
}

func TestATraceHasTheFieldsInTheirGroups(t *testing.T) {
	root := NewTrace(100)
	r := FromBytes([]byte("ab\x00\x00\xFF\xFF"), BigEndian).Trace(root)
	r.Group("entry", func() {
		r.Padded("name", 4)
		r.S16("x")
	})
	entry := root.Children[0]
	if entry.Size != 6 || entry.Children[0].Value != "ab" || entry.Children[1].Value != int64(-1) || entry.Children[1].Offset != 4 {
		t.Errorf("the entry is %+v", entry)
	}
}

func TestAChunkGetsItsSizeAndPadding(t *testing.T) {
	w := NewWriter(LittleEndian)
	w.Chunk("data", func() {
		w.U16(0x0102)
		w.Padded("long", 1)
	})
	if got := string(w.Data()); got != "data\x03\x00\x00\x00\x02\x01l\x00" {
		t.Errorf("the chunk is %q", got)
	}
}

func TestBitsGoFromTheTopDown(t *testing.T) {
	var w BitWriter
	w.Write(0b101, 3)
	w.Write(0xABCD, 16)
	if got := w.Data(); !bytes.Equal(got, []byte{0xB5, 0x79, 0xA0}) {
		t.Errorf("the bytes are %x", got)
	}
	bits := NewBits(w.Data())
	if bits.Read(3) != 0b101 || bits.Read(16) != 0xABCD || bits.Overrun() || bits.Read(32) != 0 || !bits.Overrun() {
		t.Error("the bits did not come back, followed by zeros")
	}
}

func TestJoinedReadsAcrossItsRanges(t *testing.T) {
	var j Joined
	j.Add(6, 2)
	j.Add(1, 3)
	got, err := io.ReadAll(j.In(strings.NewReader("0123456789")))
	if string(got) != "67123" || err != nil || j.FileOffset(3) != 2 {
		t.Errorf("it reads %q, %v", got, err)
	}
}

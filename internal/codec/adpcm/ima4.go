package adpcm

import "encoding/binary"

// A packet of Apple's ima4 holds so many samples of one channel. The channels take turns.
const (
	PacketSize    = 34
	PacketSamples = 64
)

// An IMA4Decoder holds the state of a run of packets.
type IMA4Decoder struct {
	states  []State
	pending []byte // the start of the next packets
}

// NewIMA4Decoder starts a run.
func NewIMA4Decoder(channels int) *IMA4Decoder { return &IMA4Decoder{states: make([]State, channels)} }

// Decode appends the interleaved samples of each round of packets that data completes.
func (d *IMA4Decoder) Decode(dst []int16, data []byte) []int16 {
	channels := len(d.states)
	d.pending = append(d.pending, data...)
	rest := d.pending
	for ; len(rest) >= PacketSize*channels; rest = rest[PacketSize*channels:] {
		at := len(dst)
		dst = append(dst, make([]int16, PacketSamples*channels)...)
		for channel, state := range d.states {
			packet := rest[channel*PacketSize:][:PacketSize]
			state = state.resumed(binary.BigEndian.Uint16(packet))
			for n := range PacketSamples {
				state = state.Next(packet[2+n/2] >> (n % 2 * 4) & 15)
				dst[at+n*channels+channel] = state.Sample
			}
			d.states[channel] = state
		}
	}
	d.pending = d.pending[:copy(d.pending, rest)]
	return dst
}

// resumed applies a packet's header. That has only the top 9 bits of the sample, so a state that agrees with it is kept.
func (s State) resumed(header uint16) State {
	const indexBits = 0x7F
	stated := State{Sample: int16(header &^ indexBits), Index: int8(min(int(header&indexBits), len(steps)-1))}
	if apart := int(s.Sample) - int(stated.Sample); s.Index == stated.Index && max(apart, -apart) <= indexBits {
		return s
	}
	return stated
}

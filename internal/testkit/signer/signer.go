// Package signer signs 3DO discs for tests, with a key of its own making. Importing it has Trowel trust that key.
package signer

import (
	"bytes"
	"crypto/md5"
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/trowel/trowel/internal/formats/disc/boot"
)

const (
	block, piece = 2048, 16 * 2048
	labelSize    = 132
	tagsAt       = block
	tagSize      = 32
)

// The kinds of tag.
const digestsTag, osTag, bootCodeTag, miscTag, bannerTag = 0x05, 0x07, 0x0D, 0x10, 0x14

// Offsets in a tag.
const kindAt, checksAt, offsetAt, sizeAt = 1, 5, 8, 12

var modulus, private = newKey()

func init() {
	boot.SystemKeys = append(boot.SystemKeys, boot.Key{Int: modulus})
	boot.ApplicationKeys = append(boot.ApplicationKeys, boot.Key{Int: modulus})
}

// newKey takes the first primes after two fixed numbers, so that every process of a test has the same key.
func newKey() (modulus, private *big.Int) {
	one := big.NewInt(1)
	modulus, totient := big.NewInt(1), big.NewInt(1)
	for _, top := range []int64{0xD1, 0xE7} {
		prime := new(big.Int).Lsh(big.NewInt(top), 248)
		for !prime.ProbablyPrime(0) {
			prime.Add(prime, one)
		}
		modulus.Mul(modulus, prime)
		totient.Mul(totient, prime.Sub(prime, one))
	}
	return modulus, new(big.Int).ModInverse(big.NewInt(65537), totient)
}

func signature(data []byte) []byte {
	digest := md5.Sum(data)
	padded := slices.Concat([]byte{0, 1}, bytes.Repeat([]byte{0xFF}, 27),
		[]byte("\x00\x30\x20\x30\x0C\x06\x08\x2A\x86\x48\x86\xF7\x0D\x02\x05\x05\x00\x04\x10"), digest[:])
	return new(big.Int).Exp(new(big.Int).SetBytes(padded), private, modulus).FillBytes(make([]byte, boot.SignatureSize))
}

// Tag returns the entry of a kind in an image's first table of ROM tags, or nil.
func Tag(image []byte, kind byte) []byte {
	for at := tagsAt; image[at] != 0; at += tagSize {
		if image[at+kindAt] == kind {
			return image[at : at+tagSize]
		}
	}
	return nil
}

func tagged(image, tag []byte) []byte {
	start := tagsAt + binary.BigEndian.Uint32(tag[offsetAt:])*block
	return image[start:][:binary.BigEndian.Uint32(tag[sizeAt:])]
}

func signEnd(data []byte) {
	end := len(data) - boot.SignatureSize
	copy(data[end:], signature(data[:end]))
}

// Sign signs an image of 2048-byte sectors in place. Without digests it switches their table off, as 3dt does.
// With them, the file that tag 0x05 points to must hold 2048 bytes more than they take.
func Sign(image []byte, digests bool) {
	for _, kind := range []byte{bootCodeTag, osTag, miscTag, bannerTag} {
		if tag := Tag(image, kind); tag != nil {
			signEnd(tagged(image, tag))
		}
	}
	if tag := Tag(image, digestsTag); tag != nil {
		tag[checksAt] = 0
		binary.BigEndian.PutUint32(tag[sizeAt:], 0)
		if digests {
			writeDigests(image, tag)
		}
	}
	end := tagsAt
	for image[end] != 0 {
		end += tagSize
	}
	end += tagSize
	copy(image[end:], signature(slices.Concat(image[:labelSize], image[tagsAt:end], tagged(image, Tag(image, bootCodeTag)))))
}

func writeDigests(image, tag []byte) {
	pieces := len(image) / piece
	tag[checksAt] = 15
	binary.BigEndian.PutUint32(tag[sizeAt:], uint32(md5.Size*pieces+block))
	table := tagged(image, tag)
	for i := range pieces {
		digest := md5.Sum(image[i*piece:][:piece])
		copy(table[i*md5.Size:], digest[:])
	}
	signEnd(table)
}

// SystemFiles returns, by path, stand-ins for the files that a disc needs to be signed.
func SystemFiles() map[string][]byte {
	return map[string][]byte{
		"System/Kernel/boot_code": bytes.Repeat([]byte("boot"), 500),
		"System/Kernel/os_code":   bytes.Repeat([]byte("os"), 3000),
		"System/Kernel/misc_code": bytes.Repeat([]byte("misc"), 100),
		"signatures":              make([]byte, 13*piece),
	}
}

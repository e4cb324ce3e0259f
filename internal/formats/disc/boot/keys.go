package boot

import (
	"bytes"
	"crypto/md5"
	"math/big"
	"slices"
)

// SignatureSize is that of RSA-512.
const SignatureSize = 64

// A Key is the modulus of a public key, whose exponent is 65537.
type Key struct{ *big.Int }

// The keys that a console trusts. Tests add one of their own making.
var (
	SystemKeys = []Key{keyOf("B19462B00D8D6E1EC909AB385E06FE034BFD282E9FFDC584838C15F12593DD1E" +
		"3A8B5626F1B9D0ED0C384EF6C5D14512BD72DDB85B44080E0472C03D0AFC4C97")}
	ApplicationKeys = []Key{keyOf("BC0B199086C7F26CBC9D50F404944DB4789FCBFCF7AD8DBC2120898ABEAAF311" +
		"EEA20229035608841FA41073ABBD5D37500C60B53BFB46605740381B72C9DB71")}
)

func keyOf(hex string) Key {
	modulus, _ := new(big.Int).SetString(hex, 16)
	return Key{modulus}
}

// md5Prefix names the hash, as PKCS #1 v1.5 does.
const md5Prefix = "\x30\x20\x30\x0C\x06\x08\x2A\x86\x48\x86\xF7\x0D\x02\x05\x05\x00\x04\x10"

// signs does by hand what crypto/rsa refuses for a key this short.
func signs(keys []Key, signature, data []byte) bool {
	digest := md5.Sum(data)
	padding := bytes.Repeat([]byte{0xFF}, SignatureSize-3-len(md5Prefix)-md5.Size)
	want := new(big.Int).SetBytes(slices.Concat([]byte{0, 1}, padding, []byte{0}, []byte(md5Prefix), digest[:]))
	return slices.ContainsFunc(keys, func(key Key) bool {
		return new(big.Int).Exp(new(big.Int).SetBytes(signature), big.NewInt(65537), key.Int).Cmp(want) == 0
	})
}

// isBlank reports whether a signature's place holds zeros, or the filler of the mastering tools.
func isBlank(signature []byte) bool {
	return len(bytes.Trim(signature, "\x00")) == 0 || len(bytes.Trim(signature, "iamaduck")) == 0
}

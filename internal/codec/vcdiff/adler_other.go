//go:build !amd64

package vcdiff

func (a *adler) addVectors(data []byte) (rest []byte) { return data }

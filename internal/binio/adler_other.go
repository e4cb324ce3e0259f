//go:build !amd64

package binio

func (a *Adler) addVectors(data []byte) (rest []byte) { return data }

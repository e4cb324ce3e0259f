//go:build !amd64

package cdsector

func edc(data []byte) uint32 { return updateEDC(0, data) }

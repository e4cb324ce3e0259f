package rawimage

import "image/color"

// Kind returns the bits of the kind of pixel with a name, or 0 if there is none. toColor is nil for an index.
func Kind(name string) (bits int, toColor func([]byte) color.NRGBA) {
	for _, k := range kinds {
		if k.name == name {
			return k.bits, k.color
		}
	}
	return 0, nil
}

// KindNames lists the names that Kind takes.
func KindNames() []string { return kindNames() }

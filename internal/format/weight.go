package format

import "github.com/trowel/trowel/media"

// Weight stands for the time and the disk space that exporting media takes, in bytes.
// It is a float because a file may claim more than a whole number holds.
func Weight(m media.Media) (weight float64) {
	switch m := m.(type) {
	case *media.Sound:
		return 2 * float64(m.Length) * float64(m.Channels)
	case *media.Movie:
		// Most frames are much like the one before, and a wait is written as more frames.
		const stillness, slowest, aSecond = 4, 15, 100 << 10
		frames := max(float64(len(m.Times)), slowest*m.End.Seconds())
		weight = frames*float64(m.Width)*float64(m.Height)/stillness + m.End.Seconds()*aSecond
		if m.Sound != nil {
			weight += Weight(m.Sound) + 2*m.SoundStart.Seconds()*float64(m.Sound.Rate*m.Sound.Channels)
		}
	case *media.Picture:
		for _, frame := range m.Frames {
			weight += float64(frame.Image.Bounds().Dx() * frame.Image.Bounds().Dy())
		}
	case *media.Model:
		const aKey, aCorner = 20, 12
		for _, clip := range m.Clips {
			for _, track := range clip.Tracks {
				weight += aKey * float64(len(track.Times))
			}
		}
		for _, node := range m.Nodes {
			for i := 0; node.Mesh != nil && i < len(node.Mesh.Primitives); i++ {
				weight += aCorner * float64(len(node.Mesh.Primitives[i].Indices))
			}
		}
	}
	return weight
}

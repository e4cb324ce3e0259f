package textures

import (
	"image"
	"image/color"
)

// The players whose colours show best where a texture is the team's.
const blue, red, white = 0, 1, 2

// TeamMask returns how much of the player's colour each texel of a texture shows, or nil if none does.
// Those are the texels that differ from player to player, and they are as bright as the white player's.
func (l *Library) TeamMask(name string) *image.Alpha {
	var frames [3]image.Image
	for team := range frames {
		found, _ := l.Find(name, team)
		if found == nil {
			return nil
		}
		frames[team] = found.Image
	}
	size := frames[blue].Bounds().Size()
	at := func(team, x, y int) color.NRGBA { // the frames of one entry may differ in size
		own := frames[team].Bounds().Size()
		return color.NRGBAModel.Convert(frames[team].At(x*own.X/size.X, y*own.Y/size.Y)).(color.NRGBA)
	}
	mask, isTeam := image.NewAlpha(image.Rectangle{Max: size}), false
	for i := range mask.Pix {
		if x, y := i%size.X, i/size.X; differ(at(blue, x, y), at(red, x, y)) {
			c := at(white, x, y)
			brightness := int(max(c.R, c.G, c.B)) * 0xFF / int(teamColors[white].R)
			mask.Pix[i] = uint8(min(max(brightness, 1), 0xFF))
			isTeam = true
		}
	}
	if !isTeam {
		return nil
	}
	return mask
}

// differ goes by hue, as frames that were painted one by one also differ in their greys.
func differ(asBlue, asRed color.NRGBA) bool {
	const least = 12
	return int(asBlue.B)-int(asBlue.R)+int(asRed.R)-int(asRed.B) >= least
}

package sample

import (
	"image"
	"io"
	"time"

	"github.com/trowel/trowel/internal/formats/threedo/datastream"
	"github.com/trowel/trowel/media"
)

const (
	journeySeconds = 4
	journeyFPS     = 12
	// skyRows hold nothing that moves, so they are painted once.
	skyRows = 48
)

// writeJourney writes a ride through the desert at dusk, at half the screen's size, to the first half of the theme.
func writeJourney(w io.Writer) error {
	music, err := theme().Samples()
	if err != nil {
		return err
	}
	music = music[:journeySeconds*rate]
	for n := range rate / 4 { // fade out
		last := &music[len(music)-1-n]
		*last = int16(int(*last) * n / (rate / 4))
	}
	movie := &media.Movie{Width: screenWidth / 2, Height: screenHeight / 2, End: journeySeconds * time.Second,
		Sound: media.NewSound(rate, 1, music), Open: func() media.FrameReader { return journey{halfSize(0, 0)} }}
	for n := range journeySeconds * journeyFPS {
		movie.Times = append(movie.Times, time.Duration(n)*time.Second/journeyFPS)
	}
	return datastream.Write(w, movie)
}

type journey struct{ canvas *image.NRGBA }

func (j journey) Frame(n int) (image.Image, error) {
	copy(j.canvas.Pix[skyRows*j.canvas.Stride:], halfSize(8*float64(n), skyRows).Pix)
	return j.canvas, nil
}

func halfSize(travel float64, fromRow int) *image.NRGBA {
	shade := desertShade(dusk, travel)
	return paint(screenWidth/2, screenHeight/2-fromRow, func(x, y float64) (tone, bool) { return shade(2*x, 2*(y+float64(fromRow))) })
}

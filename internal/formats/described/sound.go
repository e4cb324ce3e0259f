package described

import (
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
	"go.starlark.net/starlark"
)

func giveSound(r *run, c call) (starlark.Value, error) {
	p := &part{kind: media.KindSound}
	var rate, loopStart, loopEnd amount
	name, channels := "u8", constant(1)
	err := c.unpack("data", &p.data, "rate", &rate, "codec?", &name, "channels?", &channels,
		"loop_start??", &loopStart, "loop_end??", &loopEnd, "name??", (*label)(&p.name))
	if err != nil {
		return nil, err
	}
	stored, known := audio.Named(name)
	switch {
	case !known:
		var names []string
		for _, codec := range audio.Codecs {
			names = append(names, codec.Name)
		}
		return nil, noSuch("codec", name, names)
	case rate.value < 1 || rate.value > audio.MaxRate || channels.value < 1 || channels.value > audio.MaxChannels:
		return nil, fault.Damaged("a sound of %d channels at %d Hz", channels.value, rate.value)
	}
	looped := loopStart.given || loopEnd.given
	p.decode = func() (media.Media, error) {
		data := p.data.content()
		sound := stored.Sound(data, int(rate.value), int(channels.value), audio.Span{Size: data.Size()})
		loop := media.Loop{Start: loopStart.value, End: sound.Length}
		if loopEnd.given {
			loop.End = loopEnd.value
		}
		if looped && (loop.Start < 0 || loop.End > sound.Length) {
			return sound, fault.Damaged("its loop from %d to %d lies outside its %d frames", loop.Start, loop.End, sound.Length)
		} else if looped && loop.Start < loop.End {
			sound.Loops = []media.Loop{loop}
		}
		return sound, nil
	}
	p.encode = func(to *repack, edit format.Edit) ([]*change, error) {
		sound, err := edit.Sound()
		if err == nil {
			sound, err = fit.Sound(to.w, sound, int(rate.value), int(channels.value))
		}
		if err != nil {
			return nil, err
		}
		if err := checkCues(to.w, sound, loopStart, loopEnd); err != nil {
			return nil, err
		}
		data, err := stored.Encode(to.w, sound)
		return []*change{p.changeOf(p.data, data, loopDemands(sound, loopStart, loopEnd)...)}, err
	}
	return r.give(p)
}

// checkCues refuses loops and markers for which the description has no fields, unless the user lets them go.
func checkCues(w *format.Writing, sound *media.Sound, start, end amount) error {
	loops := sound.Loops
	switch {
	case format.HasOwnMarkers(sound):
		return w.LoseCue("a marker", "a description's sound has none")
	case len(loops) == 0:
		return nil
	case !start.given && !end.given:
		return w.LoseCue("a loop", "the description gives the sound none")
	case len(loops) > 1:
		return w.LoseCue("a further loop", "a description's sound has only one")
	case !start.given && loops[0].Start != 0:
		return w.LoseCue("the loop's start", "the description gives no loop_start")
	case !end.given && loops[0].End != sound.Length:
		return w.LoseCue("the loop's end", "the description gives no loop_end")
	}
	return nil
}

// loopDemands stores the sound's loop. Without one, the old loop stays as far as the sound is long enough.
func loopDemands(sound *media.Sound, start, end amount) (demands []demand) {
	loop := media.Loop{Start: min(start.value, sound.Length), End: min(end.value, sound.Length)}
	if len(sound.Loops) > 0 {
		loop = sound.Loops[0]
	}
	if start.given {
		demands = append(demands, demand{"the start of its loop", start, loop.Start})
	}
	if end.given {
		demands = append(demands, demand{"the end of its loop", end, loop.End})
	}
	return demands
}

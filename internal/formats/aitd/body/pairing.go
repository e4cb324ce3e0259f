package body

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/formats/aitd/script"
	"github.com/trowel/trowel/media"
)

var (
	animationsOption = format.Option{Key: "animations", Default: "auto",
		Help: "auto (those that the scripts give the body, or else a guess by its group count), all, none, or numbers such as 4,250-255"}
	fromRestOption = format.Switch("from-rest", "start each clip from the resting pose, not from its own end as a loop does")
	travelOption   = format.Switch("travel", "let clips move the body along, and not play on the spot")
)

// A candidate is an animation that a body may take.
type candidate struct {
	name   string
	number int // in its archive
	*animation
	err error
	// labelled says that name has a label from a list.
	labelled bool
}

// unnumbered is the number of an animation that is a file of its own, which the user has put with the body.
const unnumbered = -1

func (c candidate) isAmong(sorted []int) bool {
	_, found := slices.BinarySearch(sorted, c.number)
	return found
}

// addClips reports the animations that were wanted and are damaged.
func (s *skeleton) addClips(src *format.Source, model *media.Model) error {
	chosen, err := s.choose(src)
	var losses fault.Losses
	losses.Add(err)
	how := playing{fromRest: src.Bool(fromRestOption), travel: src.Bool(travelOption)}
	var memory int64
	for _, c := range chosen {
		if c.err != nil {
			losses.Add(fmt.Errorf("animation %s: %w", c.name, c.err))
			continue
		}
		const sampleSize = 48
		memory += int64(len(c.keys)) * int64(len(s.groups)) * mostPieces * sampleSize
		if err := src.Limits().CheckMemory("animating the body", memory); err != nil {
			losses.Add(err)
			break
		}
		model.Clips = append(model.Clips, s.clip(c.name, c.animation, how))
	}
	return losses.Err()
}

func (s *skeleton) choose(src *format.Source) ([]candidate, error) {
	wish := strings.ToLower(strings.TrimSpace(src.Option(animationsOption)))
	if wish == "none" {
		return nil, nil
	}
	cast := script.CastAround(src)
	all := labelled(candidates(src), cast)
	switch wish {
	case "all":
		return all, nil
	case "auto":
		return s.fitting(src, all, cast), nil
	}
	return byNumbers(all, wish)
}

// byNumbers takes those that a list such as "4,250-255" names, in its order.
func byNumbers(all []candidate, list string) (chosen []candidate, err error) {
	var missing fault.Losses
	taken := make([]bool, len(all))
	for span := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.Atoi(from)
		last, badLast := strconv.Atoi(to)
		if cmp.Or(badFirst, badLast) != nil {
			return nil, fault.Unsupported("animations is auto, all, none or numbers such as 4,250-255, not %q", span)
		}
		found := false
		for i, c := range all {
			if c.number < first || c.number > last {
				continue
			}
			if !taken[i] {
				chosen = append(chosen, c)
			}
			taken[i], found = true, true
		}
		if !found {
			missing.Add(fault.Unsupported("there is no animation %s among the %d found; --with adds an archive of them", span, len(all)))
		}
	}
	return chosen, missing.Err()
}

// labelled adds to the names what the scripts use each animation for.
func labelled(all []candidate, cast *script.Cast) []candidate {
	all = slices.Clone(all)
	for i, c := range all {
		if use := cast.Use(c.number); use != "" && !c.labelled {
			all[i].name += " " + use
		}
	}
	return all
}

// fitting guesses by the count of groups only if no script gives the body an animation.
func (s *skeleton) fitting(src *format.Source, all []candidate, cast *script.Cast) (chosen []candidate) {
	if len(all) == 0 {
		src.Warn("no animations are near; add LISTANIM.PAK by --with")
	}
	first, rest := cast.Animations(format.LeadingNumber(src.Name()))
	for _, numbers := range [...][]int{{unnumbered}, first, rest} {
		for _, c := range all {
			if c.isAmong(numbers) {
				chosen = append(chosen, c)
			}
		}
	}
	if cast.Unfollowed == "" && len(first)+len(rest) > 0 {
		return chosen
	}
	why := cmp.Or(cast.Unfollowed, "no script gives the body an animation")
	for _, c := range all {
		switch {
		case c.number == unnumbered || c.isAmong(first) || c.isAmong(rest):
		case c.err != nil:
			src.Warn("animation %s is left out, though it may fit: %v", c.name, c.err)
		case c.groups == len(s.groups):
			src.Warn("%s, so clips are guessed from its count of groups, and named so", why)
			c.name += " (guessed)"
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// candidates returns the animations among the --with paths or, failing those, the ones that go with the body by name.
func candidates(src *format.Source) (all []candidate) {
	for _, place := range src.With() {
		all = append(all, animationsOf(place)...)
	}
	if len(all) > 0 {
		return all
	}
	if twin := src.Beside(src.Stem() + game.AnimEnding); twin != nil && format.LeadingNumber(src.Name()) < 0 {
		return animationsOf(twin)
	}
	archive := partner(game.ArchiveName(src))
	for _, place := range src.Around() {
		if found := place.Entry(archive); found != nil {
			return animationsOf(found)
		}
	}
	return nil
}

// partner names the animations that go with an archive of bodies.
func partner(bodies string) string {
	switch {
	case strings.HasPrefix(bodies, "LISTBOD2"):
		return "LISTANI2.PAK"
	case strings.Contains(bodies, "LSTBODY"):
		return "5LSTANIM.PAK"
	}
	return game.AnimArchive
}

type animationsKey struct{}

// animationsOf reads an animation, or those of an archive or of the folder that it was extracted to, once for all bodies.
func animationsOf(place format.Place) []candidate {
	return place.Memo(animationsKey{}, func() any {
		if place.FormatID() == Anim.ID {
			return []candidate{load(place, unnumbered, nil)}
		}
		var files []format.Place
		var size int64
		for _, entry := range place.Entries() {
			if strings.EqualFold(path.Ext(entry.Name()), game.AnimEnding) && format.LeadingNumber(entry.Name()) >= 0 {
				files = append(files, entry)
				size += entry.Source().Size()
			}
		}
		if len(files) == 0 {
			return []candidate(nil)
		}
		tooLarge := files[0].Source().Limits().CheckMemory("holding all animations of "+place.Name(), animMemory*size)
		all := make([]candidate, len(files))
		for i, file := range files {
			all[i] = load(file, format.LeadingNumber(file.Name()), tooLarge)
		}
		return all
	}).([]candidate)
}

// load leaves the file unread if there is a refusal.
func load(place format.Place, number int, refusal error) candidate {
	c := candidate{name: strconv.Itoa(number), number: number, err: refusal}
	if number == unnumbered {
		c.name = strings.TrimSuffix(place.Name(), path.Ext(place.Name()))
	}
	if label := place.Label(); label != "" {
		c.name, c.labelled = c.name+" "+label, true
	}
	if refusal == nil {
		c.animation, c.err = readAnim(place.Source())
	}
	return c
}

package literals

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Evidence is in bits: how many fewer it takes to spell some bytes as language than as anything else.
// Random bytes reach n bits about once in 2^n places.

// followers holds, for each of a to z, the letters that often follow it in the languages of western Europe, the likeliest first.
var followers = [26]string{
	"ntrlsmcdgbpiuvykf", "eloaurisy", "ohetakirulcy", "eiaoursydl", "rnsdtlacmxeipvfguwyb", "oiaerfult", "ehraioulsn",
	"eaiotrulym", "ntsolcemdrgavfpbzx", "oeua", "eisaouny", "eilaodyutsfv", "eaoipumbs", "gtdeoaiscnukfyv",
	"nrutmlwfopsdvcagbik", "earolitpuhs", "u", "eoaitsyrdmunckgl", "teihsaopucwykml", "heioartsuylcw",
	"rnstlmpecidabfgx", "eiao", "aiehonrs", "tpiec", "oespmtna", "eauio",
}

var pairCosts = func() (costs [26][26]float32) {
	for first, likely := range followers {
		for second := range 26 {
			costs[first][second] = 10
			if rank := strings.IndexByte(likely, byte('a'+second)); rank >= 0 {
				costs[first][second] = 2.6 + float32(math.Log2(float64(1+rank)))*0.75
			}
		}
	}
	return costs
}()

func isUpper(r rune) bool {
	return r >= 'A' && r <= 'Z' || r >= utf8.RuneSelf && r < firstWide && unicode.IsUpper(r)
}
func isLatin(r rune) bool  { return r|0x20 >= 'a' && r|0x20 <= 'z' }
func isDigit(r rune) bool  { return r >= '0' && r <= '9' }
func isSpace(r rune) bool  { return r <= ' ' }
func isLetter(r rune) bool { return isLatin(r) || r >= utf8.RuneSelf && unicode.IsLetter(r) }

// rareLetters stand where data has 0xFF and the like far more often than in any language.
const rareLetters = "ÿþýðÞÐªºµƒ"

// firstWide is where the characters of Japanese begin.
const firstWide = 0x3000

// costOf returns the bits that language takes for a character after two others. A 0 is the start.
func costOf(earlier, last, r rune) float32 {
	switch {
	case r >= firstWide:
		return wideCost(last, r)
	case isLetter(r):
		return letterCost(earlier, last, r)
	case r == ' ' && last != 0:
		return 2.5
	case isDigit(r) && isDigit(last), r == last, r == '\n' && last == '\r':
		return 4.5
	case r == ' ', isDigit(r) && isSpace(last), r < utf8.RuneSelf && strings.IndexByte(".,!?:'-\n", byte(r)) >= 0 && last != 0:
		return 6.5
	case isDigit(r), r < utf8.RuneSelf && strings.IndexByte("%()/\"_\r", byte(r)) >= 0:
		return 8.5
	}
	return 12
}

// letterCost returns the bits that a letter takes. Capitals cost more where words do not have them, and so does a third of a kind.
func letterCost(earlier, last, r rune) (cost float32) {
	switch {
	case last >= firstWide:
		return 12
	case !isLetter(last) && (isSpace(last) || last == '%') && isLatin(r):
		return pairCosts['e'-'a'][r|0x20-'a']/4 + 4
	case !isLetter(last):
		return 8
	case isLatin(last) && isLatin(r):
		cost = pairCosts[last|0x20-'a'][r|0x20-'a']
	case unicode.Is(unicode.Cyrillic, last) && unicode.Is(unicode.Cyrillic, r):
		cost = 5.5
	case strings.ContainsRune(rareLetters, r):
		cost = 14
	case isLatin(r):
		cost = 5.5
	case isLatin(last):
		cost = 8
	default:
		cost = 11
	}
	switch {
	case r == last && r == earlier, isUpper(r) && !isUpper(last), !isUpper(r) && isUpper(last) && isUpper(earlier):
		cost += 6
	case isUpper(r) && !isUpper(earlier):
		cost += 1.5
	}
	return cost
}

// wideCost returns the bits that a character of Japanese takes. Kanji are the dearest, and less so after kana.
func wideCost(last, r rune) float32 {
	isHalfWidth := func(r rune) bool { return r >= 0xFF61 && r <= 0xFF9F }
	switch {
	case isHalfWidth(r) && isHalfWidth(last):
		return 7
	case isHalfWidth(r):
		return 12
	case r <= 0x30FF || r >= 0xFF01: // kana, punctuation, and wide letters and digits
		return 7.5
	case last >= firstWide && last <= 0x30FF:
		return 12.5
	}
	return 15.5
}

// stepCosts are the bits that a picture or a sound takes for a byte, by how far it is from an earlier one.
var stepCosts = func() (costs [256]float32) {
	for step := range costs {
		costs[step] = min(1.5+1.6*float32(math.Log2(float64(1+step))), 10)
	}
	return costs
}()

// smoothCost returns the bits that some bytes take as pixels or samples of one, two or four bytes.
func smoothCost(data []byte) float32 {
	least := float32(8 * len(data))
	for _, width := range []int{1, 2, 4} {
		const choosing = 5 // that they are pixels or samples, and of this width
		cost := float32(choosing + 8*min(width, len(data)))
		for i := width; i < len(data); i++ {
			cost += stepCosts[max(data[i], data[i-width])-min(data[i], data[i-width])]
		}
		least = min(least, cost)
	}
	return least
}

// hasWords reports whether a text has anything to translate, which "%d/%s" does not.
func hasWords(text []rune) bool {
	letters, inConversion := 0, false
	for _, r := range text {
		switch {
		case r >= firstWide:
			return true
		case r == '%':
			letters, inConversion = 0, !inConversion
		case inConversion:
			inConversion = r == 'l' || !isLetter(r) && !isSpace(r)
		case isLetter(r):
			letters++
			if letters == 2 {
				return true
			}
		case r != '.' && r != '/':
			letters = 0
		}
	}
	return false
}

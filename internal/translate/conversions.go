package translate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// percent matches a % and, if printf would take it for one, its conversion.
var percent = regexp.MustCompile(`%(?:%|[-+ #0]*(?:\*|\d+)?(?:\.(?:\*|\d*))?(?:hh|ll|[hlL])?[diouxXeEfgGcspn]|\d+\$)?`)

// conversions lists those of a text, and each % that starts none.
func conversions(text string) []string { return percent.FindAllString(text, -1) }

// isProse tells the % of "100%" and of "50% off" from a conversion.
func isProse(conversion string) bool { return conversion == "%" || conversion[1] == ' ' }

// isFormat reports whether a text is surely meant for printf.
func isFormat(text string) bool {
	found := conversions(text)
	return len(found) > 0 && !slices.ContainsFunc(found, func(c string) bool { return isProse(c) || strings.HasSuffix(c, "$") })
}

// checkConversions refuses a translation for which printf would take other arguments.
func checkConversions(text, translation string) error {
	before, after := conversions(text), conversions(translation)
	// If the original's % signs are all prose, the game does not give the text to printf.
	isPlain := len(before) > 0 && !slices.ContainsFunc(before, func(c string) bool { return !isProse(c) })
	harmless := func(c string) bool { return c == "%%" || c == "%" && !isFormat(text) || isPlain && isProse(c) }
	before = slices.DeleteFunc(before, harmless)
	after = slices.DeleteFunc(after, harmless)
	if slices.Equal(before, after) {
		return nil
	}
	list := func(all []string) string {
		if len(all) == 0 {
			return "none"
		}
		return fmt.Sprintf("%q", strings.Join(all, " "))
	}
	return fmt.Errorf("its %% conversions are %s, and must be %s", list(after), list(before))
}

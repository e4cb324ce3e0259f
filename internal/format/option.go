package format

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// An Option is a setting that users give as --set KEY=VALUE.
// It takes one of Choices if there are any, a whole number if Max is set, and otherwise any text.
type Option struct {
	Key      string
	Help     string
	Default  string
	Choices  []string
	Min, Max int
	// Synonyms holds other names of Choices, in lower case.
	Synonyms map[string]string
	// ForWriting says that reading ignores it.
	// So a value that convert was given was meant for another format, and rebuild does not take it.
	ForWriting bool
	// Recodes says that it sets how a file is stored. Where it is given, even a file that has the format already is encoded.
	Recodes bool
}

// Switch returns an option that is off unless it is set to "true".
func Switch(key, help string) Option {
	return Option{Key: key, Help: help, Default: "false", Choices: []string{"false", "true"}}
}

// WritingSwitch returns a Switch that is ForWriting.
func WritingSwitch(key, help string) Option {
	o := Switch(key, help)
	o.ForWriting = true
	return o
}

// Parse checks a value and returns its usual spelling.
func (o Option) Parse(value string) (string, error) {
	switch {
	case len(o.Choices) > 0:
		meant := cmp.Or(o.Synonyms[strings.ToLower(value)], value)
		i := slices.IndexFunc(o.Choices, func(choice string) bool { return strings.EqualFold(choice, meant) })
		if i < 0 {
			return "", fmt.Errorf("%s is one of %s, not %q", o.Key, strings.Join(o.Choices, ", "), value)
		}
		return o.Choices[i], nil
	case o.Max > 0:
		if n, err := strconv.Atoi(value); err != nil || n < o.Min || n > o.Max {
			return "", fmt.Errorf("%s is a whole number from %d to %d, not %q", o.Key, o.Min, o.Max, value)
		}
	}
	return value, nil
}

// Settings are the user's values by key. A key of the form "pcm.rate" applies to that format alone.
type Settings map[string]string

// Value returns the setting of an option that belongs to owner, or the option's default.
// With an error, the setting does not suit this option and the default stands in.
func (s Settings) Value(owner string, o Option) (string, error) {
	value, set := s.lookUp(owner, o)
	if !set {
		return o.Default, nil
	}
	value, err := o.Parse(value)
	if err != nil {
		return o.Default, err
	}
	return value, nil
}

func (s Settings) lookUp(owner string, o Option) (value string, set bool) {
	if value, set = s[owner+"."+o.Key]; !set {
		value, set = s[o.Key]
	}
	return value, set
}

// Recode reports whether one of a format's options that Recodes has a value other than its default.
func (s Settings) Recode(f *Format) bool {
	return slices.ContainsFunc(f.Options, func(o Option) bool {
		value, _ := s.Value(f.ID, o) // a value that it does not take is meant for another format
		return o.Recodes && value != o.Default
	})
}

// Check refuses a setting that none of the options, given by owner, would accept.
func (s Settings) Check(options map[string][]Option) error {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if err := checkSetting(key, s[key], options); err != nil {
			return err
		}
	}
	return nil
}

func checkSetting(key, value string, options map[string][]Option) error {
	refusals := make(map[string][]string) // the owners that give each
	for owner, list := range options {
		for _, o := range list {
			if key != o.Key && key != owner+"."+o.Key {
				continue
			}
			_, err := o.Parse(value)
			if err == nil {
				return nil
			}
			refusals[err.Error()] = append(refusals[err.Error()], owner)
		}
	}
	if len(refusals) == 0 {
		return fmt.Errorf("no format has an option %q; `trowel formats ID` lists a format's options", key)
	}
	var texts []string
	for text, owners := range refusals {
		if len(refusals) == 1 && len(owners) > 2 { // naming them all would only hide the reason
			return errors.New(text)
		}
		slices.Sort(owners)
		texts = append(texts, fmt.Sprintf("for %s, %s", strings.Join(owners, " and "), text))
	}
	slices.Sort(texts)
	return errors.New(strings.Join(texts, "; "))
}

// Option returns the value of one of the format's options.
func (s *Source) Option(o Option) string {
	value, err := s.env.Settings.Value(s.env.FormatID, o)
	if err != nil {
		s.Warn("%v; using %q", err, value)
	}
	return value
}

// Int returns the value of a numeric option, or 0 if it has neither a value nor a default.
func (s *Source) Int(o Option) int {
	n, _ := strconv.Atoi(s.Option(o))
	return n
}

// Bool returns the value of a Switch.
func (s *Source) Bool(o Option) bool { return s.Option(o) == "true" }

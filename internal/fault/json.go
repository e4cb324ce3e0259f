package fault

import (
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
)

// StrictJSON decodes a text that a user has edited. It refuses a key that into lacks and one that is given twice,
// as a value would otherwise be lost.
func StrictJSON(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return InJSON(text, err)
	}
	if _, err := decoder.Token(); err != io.EOF {
		return Damaged("more follows the end of the JSON")
	}
	return checkKeysDiffer(text, json.NewDecoder(strings.NewReader(text)))
}

// checkKeysDiffer reads one value of a text that is known to be valid JSON, whose depth is therefore bounded.
func checkKeysDiffer(text string, decoder *json.Decoder) error {
	opening, _ := decoder.Token()
	if _, isNested := opening.(json.Delim); !isNested {
		return nil
	}
	seen := map[json.Token]bool{}
	for decoder.More() {
		if opening == json.Delim('{') {
			key, _ := decoder.Token()
			if seen[key] {
				return Damaged("line %d: the key %.40q is given twice", lineAt(text, decoder.InputOffset()), key)
			}
			seen[key] = true
		}
		if err := checkKeysDiffer(text, decoder); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}

func lineAt(text string, offset int64) int {
	return 1 + strings.Count(text[:min(offset, int64(len(text)))], "\n")
}

// InJSON reports the error of decoding a text that a user has edited, by its line and without Go's names for types.
func InJSON(text string, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return Damaged("line %d: %w", lineAt(text, syntax.Offset), err)
	}
	if value, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Damaged("line %d: %q is %s, and must be %s", lineAt(text, value.Offset), value.Field, value.Value, inWords(value.Type))
	}
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return Damaged("the JSON is empty or cut short")
	}
	return Damaged("%s", strings.TrimPrefix(err.Error(), "json: "))
}

func inWords(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case zero.CanInt() || zero.CanUint():
		return "a whole number in range"
	case zero.CanFloat():
		return "a number"
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return "a list"
	}
	return "an object"
}

package fault

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAMistakeInJSONIsToldByItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"width\": 1.5}":  `line 2: "width" is number 1.5, and must be a whole number`,
		"{\n\"width\": 1,\n}": "line 3: invalid character",
	} {
		var into struct {
			Width int `json:"width"`
		}
		if err := InJSON(text, json.Unmarshal([]byte(text), &into)); !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

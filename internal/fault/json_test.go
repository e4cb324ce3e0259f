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

func TestAKeyThatIsGivenTwiceIsRefused(t *testing.T) {
	var into any
	if err := StrictJSON(`[{"x": "x", "in": {"x": ["x", "x"]}}, {"x": 2}]`, &into); err != nil {
		t.Errorf("one key in several objects gives %v", err)
	}
	err := StrictJSON("[{}, {\"x\": 1,\n\"y\": [{}],\n\"x\": 2}]", &into)
	if err == nil || !strings.Contains(err.Error(), `line 3: the key "x" is given twice`) {
		t.Errorf("a repeated key gives %v", err)
	}
}

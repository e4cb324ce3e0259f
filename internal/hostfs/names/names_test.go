package names

import "testing"

func TestSafeNamesLeadBackToTheStoredOnes(t *testing.T) {
	for _, stored := range []string{"plain.cel", "what?", "con.cel", "a:b", "dot.", "100%", "tab\t"} {
		if got := FromHost(OnHost(InTree(stored))); got != stored {
			t.Errorf("%q comes back as %q", stored, got)
		}
	}
}

func TestNamesCollideByCaseAndByUnicodeForm(t *testing.T) {
	taken := Set{IgnoreCase: true}
	for _, pair := range [][2]string{
		{"caf\u00e9.cel", "caf\u00e9.cel"},
		{"cafe\u0301.cel", "cafe\u0301~2.cel"},
		{"CAF\u00c9.CEL", "CAF\u00c9~3.CEL"},
	} {
		if got := taken.Take(pair[0]); got != pair[1] {
			t.Errorf("%+q becomes %+q", pair[0], got)
		}
	}
}

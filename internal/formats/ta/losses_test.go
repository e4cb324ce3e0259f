package ta_test

import (
	"testing"

	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// lossyModel decodes through the tree, which adds what a damaged companion has cost.
func (all files) lossyModel(t *testing.T, path string) (*media.Model, error) {
	t.Helper()
	node := all.open(t, path)
	m, err := testkit.Must(node.Parts(node.Source()))[0].Decode()
	return m.(*media.Model), err
}

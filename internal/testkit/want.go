package testkit

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// WantError fails unless err is of a kind and holds each of the texts.
func WantError(t testing.TB, err, kind error, texts ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("the error is %v, want one of the kind %q", err, kind)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the error %q lacks %q", err, text)
		}
	}
}

// WantEqual fails unless got holds just the values wanted, in their order.
func WantEqual[T comparable](t testing.TB, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: %v, want %v", what, got, want)
	}
}

// WantNear fails unless got lies within slack of want.
func WantNear(t testing.TB, what string, got, want media.Vec3, slack float32) {
	t.Helper()
	if !(geom.Length(geom.Sub(got, want)) <= slack) { // NaN fails too
		t.Errorf("%s: %v, want %v", what, got, want)
	}
}

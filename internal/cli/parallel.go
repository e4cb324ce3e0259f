package cli

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// inOrder works on several items at once, and passes on the results in order.
func inOrder[In, T any](ctx context.Context, workers int, items []In, work func(In) T, use func(T) error) error {
	const share, waiting = 16, 128
	ctx, cancel := context.WithCancel(ctx)
	shares := make(chan chan []T, waiting)
	go func() {
		defer close(shares)
		var group errgroup.Group
		defer group.Wait()
		group.SetLimit(cmp.Or(max(workers, 0), runtime.GOMAXPROCS(0)))
		for items := range slices.Chunk(items, share) {
			done := make(chan []T, 1)
			shares <- done
			group.Go(func() error {
				var results []T
				for _, item := range items {
					if ctx.Err() == nil {
						results = append(results, work(item))
					}
				}
				done <- results
				return nil
			})
		}
	}()
	defer func() {
		cancel()
		for range shares { // the caller closes the tree, so no work may be left
		}
	}()
	for done := range shares {
		for _, result := range <-done {
			if err := use(result); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

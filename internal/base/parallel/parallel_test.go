package parallel

import (
	"slices"
	"sync/atomic"
	"testing"
)

func count(yield func(int) bool) {
	for i := 0; i < 100_000 && yield(i); i++ {
	}
}

func TestMapKeepsOrder(t *testing.T) {
	got := slices.Collect(Map(count, func(i int) int { return i }))
	if !slices.Equal(got, slices.Collect(count)) {
		t.Fatal("results are missing or out of order")
	}
}

func TestMapStopsWithItsConsumer(t *testing.T) {
	var worked atomic.Int64
	for range Map(count, func(int) int64 { return worked.Add(1) }) {
		break
	}
	if worked.Load() > 10_000 {
		t.Fatalf("worked on %d items after the first was refused", worked.Load())
	}
}

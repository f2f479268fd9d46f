package api

import (
	"math"
	"testing"
	"time"
)

func TestWaitIsBounded(t *testing.T) {
	for timeout, want := range map[*float64]time.Duration{
		nil: 25 * time.Second, new(-1.0): shortestWait, new(1.5): 1500 * time.Millisecond,
		new(300.0): 300 * time.Second, new(301.0): 300 * time.Second, new(math.MaxFloat64): 300 * time.Second,
	} {
		if got := (&waitRequest{Timeout: timeout}).limit(); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// Package parallel spreads work over every core and keeps its order.
package parallel

import (
	"iter"
	"runtime"
	"sync"
)

// lead is how many results each worker may finish ahead of the consumer. It bounds memory.
const lead = 16

// Map yields work(item) for each item, in the order of the items. No goroutine outlives the loop.
func Map[T, R any](items iter.Seq[T], work func(T) R) iter.Seq[R] {
	type job struct {
		item   T
		result chan R
	}
	return func(yield func(R) bool) {
		workers := runtime.GOMAXPROCS(0)
		jobs := make(chan job, workers*lead)
		var running sync.WaitGroup
		defer running.Wait()
		defer close(jobs)
		for range workers {
			running.Go(func() {
				for j := range jobs {
					j.result <- work(j.item)
				}
			})
		}
		var pending []chan R
		drain := func(keep int) bool {
			for ; len(pending) > keep; pending = pending[1:] {
				if !yield(<-pending[0]) {
					return false
				}
			}
			return true
		}
		for item := range items {
			j := job{item, make(chan R, 1)}
			jobs <- j
			pending = append(pending, j.result)
			if len(pending) == cap(jobs) && !drain(cap(jobs)/2) {
				return
			}
		}
		drain(0)
	}
}

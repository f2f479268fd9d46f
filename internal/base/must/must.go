// Package must shortens the set-up of tests and benchmarks, and long rows of calls whose caller recovers.
package must

// Get returns the value, and panics on an error.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

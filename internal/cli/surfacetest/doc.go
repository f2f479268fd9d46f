// Package surfacetest holds the tests that every surface decides alike, and that several together ask once.
package surfacetest

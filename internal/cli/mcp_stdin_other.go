//go:build !unix

package cli

import "io"

func onOneThread(in io.Reader) (_ io.Reader, restore func()) { return in, func() {} }

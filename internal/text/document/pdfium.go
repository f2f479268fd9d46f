package document

import (
	"context"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// PDFium, which is Chrome's PDF reader, runs as WebAssembly. So a hostile file meets no files, no network,
// and a limit on memory and time, and each file gets a fresh instance.

const maxMemory = 512 << 20

// Compiling PDFium takes over a second. Interpreting it starts sooner and is far slower, which suits one short file.
var (
	interpreted  = sync.OnceValues(func() (pdfium.Pool, error) { return newPool(wazero.NewRuntimeConfigInterpreter()) })
	compiled     = sync.OnceValues(func() (pdfium.Pool, error) { return newPool(wazero.NewRuntimeConfig()) })
	hasReadAFile atomic.Bool
)

const mostInterpretedBytes, mostInterpretedPages = 100 << 10, 4

func newPool(config wazero.RuntimeConfig) (pdfium.Pool, error) {
	const pageSize = 64 << 10
	cores := runtime.GOMAXPROCS(0)
	return webassembly.Init(webassembly.Config{
		Context: experimental.WithCompilationWorkers(context.Background(), cores), MaxTotal: min(cores, 4),
		FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
		RuntimeConfig: config.WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(maxMemory / pageSize).WithCloseOnContextDone(true),
	})
}

// withPDFium lends an instance to use. Its calls fail from the deadline on.
func withPDFium(open func() (pdfium.Pool, error), deadline time.Time, use func(pdfium.Pdfium) error) error {
	pool, err := open()
	if err != nil {
		return err
	}
	instance, err := pool.GetInstance(time.Until(deadline))
	if err != nil {
		return err
	}
	end := sync.OnceFunc(func() { _ = instance.Kill() }) // it is dropped either way
	defer end()
	defer time.AfterFunc(time.Until(deadline), end).Stop()
	return use(instance)
}

package transport

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"saidwho/internal/mcp/protocol"
)

// A client keeps a gateway for each server all day. So an idle gateway gives back the memory
// that it took for a large message, for the list of tools or for reading the policy.
const (
	largeMessage = 64 << 10
	restTime     = time.Second
)

// stdioFront serves the one client on our standard streams.
type stdioFront struct {
	connection
	home     sender
	open     sync.WaitGroup
	previous chan struct{} // closed when the last message has had its turn
	listens  context.Context
	jobs     chan func()
	notices  chan struct{} // one for each notification that waits; when it is full, so does the reading
	rest     *time.Timer
	called   atomic.Bool
}

// ServeStdio serves one client until in ends, ctx is done or, with an error, the only server is
// lost. No child process outlives it.
func ServeStdio(ctx context.Context, connect Connector, in io.Reader, out io.Writer, who Caller) error {
	ctx, stop := context.WithCancelCause(withCaller(ctx, who))
	defer stop(nil)
	listens, endListens := context.WithCancelCause(ctx)
	defer endListens(nil)
	f := &stdioFront{
		previous: make(chan struct{}), listens: listens, jobs: make(chan func()),
		notices: make(chan struct{}, protocol.MaxInFlight),
	}
	f.rest = time.AfterFunc(restTime, func() {
		runtime.GC() // pools let go of their buffers only at the second collection
		debug.FreeOSMemory()
	})
	defer f.rest.Stop()
	close(f.previous)
	f.home = sender{&f.asks, lineSender(out, stop)}
	lost := make(chan error, 1)
	var err error
	if f.server, err = connect(ctx, f.home, func(err error) { offer(lost, err) }); err != nil {
		return err
	}
	defer f.server.Close()

	var reading sync.Mutex // held while a line is handled; shutting down takes it and never lets go
	go func() {
		protocol.ReadMessages(in, func(line string, tooLong error) {
			if reading.TryLock() {
				f.take(ctx, line, tooLong)
				reading.Unlock()
			}
		})
		offer(lost, nil)
	}()
	select {
	case err = <-lost:
	case <-ctx.Done():
		return nil
	}
	reading.Lock()
	endListens(&cancelled{protocol.Notification("notifications/cancelled", "{}")})
	f.asks.failAll(errors.New("the client has gone"))
	go func() { f.open.Wait(); stop(nil) }()
	waitFor(ctx.Done(), lastAnswers)
	return err
}

func lineSender(out io.Writer, broken context.CancelCauseFunc) func(message) error {
	var mu sync.Mutex
	w := bufio.NewWriterSize(out, protocol.BufferSize)
	return func(m message) error {
		mu.Lock()
		defer mu.Unlock()
		err := protocol.WriteLine(w, m)
		if err != nil {
			broken(fmt.Errorf("writing to the client: %w", err))
		}
		return err
	}
}

// take handles one line without waiting, since the next may be an answer that others wait for.
func (f *stdioFront) take(ctx context.Context, line string, err error) {
	var m message
	if err == nil {
		m, err = protocol.ParseFromClient(line)
	}
	switch {
	case err != nil:
		f.reject(m, line, err)
	case m.IsResponse():
		f.asks.finish(m.ID(), m, nil)
	case m.Method() == "notifications/cancelled":
		f.requests.cancel(m)
	case m.IsNotification():
		f.notices <- struct{}{}
		f.inTurn(ctx, true, func(ctx context.Context) { f.server.Notify(ctx, m); <-f.notices })
	default:
		f.takeRequest(ctx, m)
	}
}

func (f *stdioFront) takeRequest(ctx context.Context, req message) {
	if req.Method() == "subscriptions/listen" {
		ctx = f.listens
	}
	ctx, end, err := f.requests.begin(ctx, req)
	if errors.Is(err, errIDInUse) {
		req = message{} // with this id, the error would pass for the answer to the earlier request
	}
	if err != nil {
		_ = f.home.send(protocol.ErrorTo(req, err)) // a failure stops the gateway
		return
	}
	f.inTurn(ctx, req.Method() == "initialize", func(ctx context.Context) {
		response, wanted := f.answer(ctx, req, f.home)
		end()
		f.restAfter(req, response)
		if wanted {
			f.home.Notify(ctx, response)
		}
	})
}

func (f *stdioFront) restAfter(req, response message) {
	isFirstCall := req.Method() == "tools/call" && !f.called.Swap(true)
	if isFirstCall || req.Method() == "tools/list" || len(req.JSON)+len(response.JSON) > largeMessage {
		f.rest.Reset(restTime)
	}
}

// reject answers what could not be read, under its id if that can be found, so that nobody waits.
func (f *stdioFront) reject(m message, line string, err error) {
	if m.JSON == "" {
		if id := protocol.LeadingID(line); !id.Empty() {
			m = protocol.Compose(`{"method":"","id":` + string(id.Append(nil)) + `}`)
		}
	}
	if m.IsResponse() && f.asks.finish(m.ID(), message{}, err) {
		return
	}
	_ = f.home.send(protocol.ErrorTo(m, err))
}

// inTurn runs work after the message before it has had its turn. With whole, the turn lasts until
// the work is done.
func (f *stdioFront) inTurn(ctx context.Context, whole bool, work func(context.Context)) {
	before, mine := f.previous, make(chan struct{})
	f.previous = mine
	yield := sync.OnceFunc(func() { close(mine) })
	if !whole {
		ctx = context.WithValue(ctx, turnKey{}, yield)
	}
	f.open.Add(1)
	job := func() {
		defer f.open.Done()
		defer yield()
		<-before
		work(ctx)
	}
	select {
	case f.jobs <- job:
	default:
		go f.work(job)
	}
	runtime.Gosched() // the job starts on this thread, before the next read
}

// work stays for further jobs, since growing a new stack for each is a noticeable part of a call's cost.
func (f *stdioFront) work(job func()) {
	idle := time.NewTimer(restTime)
	for {
		job()
		idle.Reset(restTime)
		select {
		case job = <-f.jobs:
		case <-idle.C:
			return
		}
	}
}

package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/resmgr/resmgr/host/jobs"
)

func Example() {
	pool := jobs.NewPool(2)
	defer pool.Close()
	sum := jobs.Submit(context.Background(), pool, 0, func(context.Context) (int, error) { return 6 * 7, nil })
	broken := jobs.Submit(context.Background(), pool, 1, func(context.Context) (string, error) { panic("no such level") })
	fmt.Println(sum.Wait())
	_, err := broken.Wait()
	fmt.Println(err)
	// Output:
	// 42 <nil>
	// a job panicked: no such level
}

// occupy keeps a worker busy until the result is cancelled.
func occupy(t *testing.T, p *jobs.Pool) *jobs.Future[int] {
	f := jobs.Submit(t.Context(), p, 0, func(ctx context.Context) (int, error) { <-ctx.Done(); return 7, nil })
	synctest.Wait()
	return f
}

func TestOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := jobs.NewPool(1)
		defer p.Close()
		busy := occupy(t, p)
		var order []int
		var all []*jobs.Future[int]
		for i, priority := range []int{0, 5, 0, -1, 5, 0} {
			all = append(all, jobs.Submit(t.Context(), p, priority, func(context.Context) (int, error) { order = append(order, i); return i, nil }))
		}
		all[5].SetPriority(9)
		busy.Cancel()
		if synctest.Wait(); !slices.Equal(order, []int{5, 1, 4, 0, 2, 3}) {
			t.Errorf("the order was %v", order)
		}
	})
}

func TestCancellationAndClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := jobs.NewPool(1)
		busy := occupy(t, p)
		never := func(context.Context) (int, error) { t.Error("a cancelled job ran"); return 0, nil }
		ends := func(f *jobs.Future[int], want error) {
			if _, err := f.Wait(); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		f := jobs.Submit(t.Context(), p, 0, never)
		f.Cancel()
		ends(f, context.Canceled)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		ends(jobs.Submit(ctx, p, 0, never), context.DeadlineExceeded)
		f = jobs.Submit(t.Context(), p, 0, never)
		p.Close()
		ends(f, jobs.ErrClosed)
		ends(jobs.Submit(t.Context(), p, 0, never), jobs.ErrClosed)
		if v, err := busy.Wait(); v != 7 || err != nil {
			t.Errorf("the job that ran gives %d, %v", v, err)
		}
	})
}

func TestThePoolKeepsItsSizeThroughPanics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := jobs.NewPool(3)
		defer p.Close()
		for _, end := range []func(){func() { panic(io.EOF) }, runtime.Goexit} {
			_, err := jobs.Submit(t.Context(), p, 0, func(context.Context) (int, error) { end(); return 0, nil }).Wait()
			if e, ok := errors.AsType[*jobs.PanicError](err); !ok || !strings.Contains(string(e.Stack), "jobs_test.go") || errors.Is(err, io.EOF) != (e.Value != nil) {
				t.Errorf("got %v", err)
			}
		}
		var running atomic.Int32
		for range 10 {
			jobs.Submit(t.Context(), p, 0, func(ctx context.Context) (int, error) { running.Add(1); <-ctx.Done(); return 0, nil })
		}
		if synctest.Wait(); running.Load() != 3 {
			t.Errorf("%d jobs run at once", running.Load())
		}
	})
}

package api

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/host"
	"github.com/resmgr/resmgr/host/jobs"
	"github.com/resmgr/resmgr/internal/dev/apirecord"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
	"github.com/resmgr/resmgr/report/view"
	"github.com/resmgr/resmgr/suballoc"
)

// zeros has the exported types that have methods.
var zeros = []any{
	new(resmgr.Read), new(resmgr.State), new(resmgr.Usage),
	new(budget.Action), new(budget.Profile), new(budget.Rule), new(pixel.Format), new(report.Advice), new(report.Sizes), new(report.Snapshot),
	new(device.Allocator), new(device.Compaction), new(device.Device), new(device.Pool),
	new(handles.Handle[int]), new(handles.Indices), new(handles.Scope), new(handles.Store[int]), new(handles.Table[int]),
	new(host.Dense[int]), new(host.Frame), new(host.FreeList), new(host.Guard), new(host.Heap), new(host.Linear),
	new(host.Locked), new(host.Pool[int]), new(host.Ring), new(host.SlotPool), new(host.Stack),
	new(jobs.Future[int]), new(jobs.PanicError), new(jobs.Pool),
	new(loader.Asset), new(loader.Loader), new(loader.Part), new(loader.SceneLoad), new(loader.TextureLoad),
	new(suballoc.FreeList), new(suballoc.Linear), new(suballoc.SlotPool), new(suballoc.Stats), new(suballoc.TLSF),
}

func TestZeroValuesDoNotPanic(t *testing.T) {
	for _, zero := range zeros {
		typ := reflect.TypeOf(zero)
		for m := range typ.Methods() {
			for n := range 2 {
				call(t, typ.String()+"."+m.Name, reflect.New(typ.Elem()).Method(m.Index), n)
			}
		}
	}
}

func TestEveryTypeWithMethodsIsTried(t *testing.T) {
	tried := map[string]bool{"resmgr.Manager": true, "resmgr.Source": true, "host.Allocator": true} // none has a useful zero
	for _, zero := range zeros {
		name, _, _ := strings.Cut(reflect.TypeOf(zero).Elem().String(), "[")
		tried[name] = true
	}
	record, err := os.ReadFile(filepath.Join(apirecord.Root(t), "api", "go.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range regexp.MustCompile(`(\w+\.\w+)\.\w+: (pointer )?method`).FindAllStringSubmatch(string(record), -1) {
		if !tried[m[1]] {
			t.Errorf("zeros lacks %s", m[1])
			tried[m[1]] = true
		}
	}
}

// A program may defer Close before it looks at the error.
func TestWhatFailedToOpenCanBeClosed(t *testing.T) {
	for _, c := range []io.Closer{
		(*resmgr.Manager)(nil), new(resmgr.Manager), (*device.Device)(nil), (*device.Allocator)(nil), (*device.Pool)(nil), (*loader.Loader)(nil),
	} {
		if err := c.Close(); err != nil {
			t.Errorf("%T: %v", c, err)
		}
	}
}

func TestZeroArgumentsGiveErrors(t *testing.T) {
	for i, f := range []any{
		resmgr.New, budget.LoadProfile, pixel.ParseFormat, device.NewAllocator, vulkan.Attach, vulkan.HandlesOf, handles.Adopt, report.ReadJSON,
		host.New[int], host.Slice[int], host.Destroy[int], host.DestroySlice[int], host.NewDense[int], host.NewPool[int],
		host.NewLinear, host.NewStack, host.NewFrame, host.NewDoubleFrame, host.NewRing, host.NewSlotPool, host.NewFreeList, host.NewHeap,
		host.NewLocked(nil).Alloc, host.NewLocked(nil).Free, host.NewGuard(nil, 0).Alloc, host.NewGuard(nil, 0).Free,
		jobs.Submit[int](t.Context(), nil, 0, nil).Wait, jobs.Submit[int](t.Context(), new(jobs.Pool), 0, nil).Wait,
		new(device.Allocator).Alloc, new(loader.SceneLoad).Wait, new(loader.TextureLoad).Wait,
		loader.Load, loader.LoadFS, loader.New, loader.Inspect, view.WriteCSV, view.WriteHTML, view.WritePprof,
	} {
		name := fmt.Sprintf("function %d, %T", i, f)
		if results := call(t, name, reflect.ValueOf(f), 0); results != nil && results[len(results)-1].IsNil() {
			t.Errorf("%s gave no error", name)
		}
	}
}

func TestAManagerTakesZeroArguments(t *testing.T) {
	m, err := resmgr.New(testdev.Sim(t, sim.Options{}), resmgr.Options{Report: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	for _, state := range []string{"open", "closed"} {
		for _, v := range []any{m.Allocator(), m} {
			for method, f := range reflect.ValueOf(v).Methods() {
				if method.Name != "Close" && method.Name != "ReportOnCrash" { // which would outlive the test
					call(t, fmt.Sprintf("%s %T.%s", state, v, method.Name), f, 0)
				}
			}
		}
		if err := m.Close(); err != nil {
			t.Error(err)
		}
	}
}

// call gives f zero arguments, but n for each integer, and streams and callbacks that work.
func call(t *testing.T, name string, f reflect.Value, n int) []reflect.Value {
	defer func() {
		if r := recover(); r != nil {
			t.Errorf("%s panics: %v", name, r)
		}
	}()
	var args []reflect.Value
	for typ := range f.Type().Ins() {
		arg := reflect.Zero(typ)
		switch typ.String() {
		case "int", "uint64":
			arg = reflect.ValueOf(n).Convert(typ)
		case "func()":
			arg = reflect.ValueOf(func() {})
		case "io.Writer", "io.Reader":
			arg = reflect.ValueOf(new(bytes.Buffer))
		}
		args = append(args, arg)
	}
	if f.Type().IsVariadic() {
		return f.CallSlice(args)
	}
	return f.Call(args)
}

// The race detector has nothing to find in a browser, and its protocol is slow to compile.

//go:build !race

// Package browser drives a page in Chromium, for tests. Chromium is slow to
// start, so a test opens one and lends it to its subtests with In.
package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// Tab is a page in Chromium. Anything on its console fails the test, but for a request that failed.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

// Open starts Chromium with a window of 1280 by 900 pixels, until the test ends.
func Open(t testing.TB) Tab {
	testenv.Native(t, "a Chromium for that processor")
	var (
		path string
		err  error
	)
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err = exec.LookPath(name); err == nil {
			break
		}
	}
	if err != nil {
		testenv.Missing(t, "Chromium", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.WindowSize(1280, 900), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	var listening sync.WaitGroup
	t.Cleanup(func() { cancel(); listening.Wait() })
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			if err != nil {
				return
			}
			if message.Source != "network" {
				t.Errorf("console: %+v", message)
			}
		}
	})
	return Tab{t, ctx}
}

// In returns the same tab, for a subtest.
func (b Tab) In(t testing.TB) Tab { return Tab{t, b.ctx} }

// Do runs steps, and ends the test if one fails.
func (b Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// Serve serves h until the test ends, and opens its path.
func (b Tab) Serve(h http.Handler, path string) *httptest.Server {
	b.t.Helper()
	server := httptest.NewServer(h)
	b.t.Cleanup(server.Close)
	b.Do(chromedp.Navigate(server.URL + path))
	return server
}

// Click clicks the middle of the first element that matches.
func (b Tab) Click(selector string) {
	b.t.Helper()
	b.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Press gives an element the focus, unless selector is empty, and types keys.
func (b Tab) Press(selector, keys string) {
	b.t.Helper()
	if selector != "" {
		b.Do(chromedp.Focus(chromedp.CSS(selector)))
	}
	b.Do(chromedp.KeyEvent(keys))
}

// Resize sets the size of the page until the test ends.
func (b Tab) Resize(width, height int64) {
	b.t.Helper()
	b.Do(chromedp.EmulateViewport(width, height))
	b.t.Cleanup(func() { b.Do(chromedp.EmulateViewport(1280, 900)) })
}

// Eval returns the value of a script, which must be a string or a promise of one.
func (b Tab) Eval(script string) string {
	b.t.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return got
}

// Is checks the value of an expression, as JavaScript's String gives it.
func (b Tab) Is(expression, want string) {
	b.t.Helper()
	if got := b.Eval("Promise.resolve(" + expression + ").then(String)"); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// Want checks the text of the first element that matches.
func (b Tab) Want(selector, want string) {
	b.t.Helper()
	if got := b.Eval(fmt.Sprintf("document.querySelector(%q).textContent", selector)); got != want {
		b.t.Errorf("%s says %q, want %q", selector, got, want)
	}
}

// Picture saves the whole page as NAME.png in the folder that the variable
// PAGE_PICTURES names, if it is set.
func (b Tab) Picture(name string) {
	b.t.Helper()
	dir := os.Getenv("PAGE_PICTURES")
	if dir == "" {
		return
	}
	png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name+".png"), png, 0o600)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}

package daemon

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"

	"github.com/resmgr/resmgr/internal/daemon/wire"
)

// FetchStatus asks the daemon on a socket. Give ctx a deadline: a stopped daemon never answers.
func FetchStatus(ctx context.Context, socket string) (*wire.Status, error) {
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://resmgr"+wire.StatusPath, nil)
	if err != nil {
		return nil, err
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return nil, fmt.Errorf("no daemon answers on %s: %w", socket, err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the daemon on %s answers %s", socket, resp.Status)
	}
	s := new(wire.Status)
	if err := json.NewDecoder(resp.Body).Decode(s); err != nil {
		return nil, fmt.Errorf("the status from %s: %w", socket, err)
	}
	return s, nil
}

package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/daemon"
	"github.com/resmgr/resmgr/internal/daemon/fairshare"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/interpose"
)

// registerClaim adds the flags that say how a run stands in a daemon's pool.
func registerClaim(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("name", "", "the `NAME` that a daemon shows (default $RESMGR_NAME, or the program's)")
	flags.String("priority", "", "its `WEIGHT` in a daemon's pool, from 1 to 1000 (default $RESMGR_PRIORITY, or 1)")
	flags.String("minimum", "", "the `SIZE` of vram that a daemon keeps for it (default $RESMGR_MINIMUM, or none)")
}

func claimVariable(flag string) string { return "RESMGR_" + strings.ToUpper(flag) }

// withClaim puts those flags in the program's environment, for a Manager in it that claims its own lease.
func withClaim(cmd *cobra.Command, env []string) []string {
	for _, name := range []string{"name", "priority", "minimum"} {
		if flag := cmd.Flag(name); flag.Changed {
			env = append(env, claimVariable(name)+"="+strings.TrimSpace(flag.Value.String())) // the last of a name counts
		}
	}
	return env
}

// readClaim reads those flags, or else their variables.
func readClaim(cmd *cobra.Command) (c interpose.Claim, err error) {
	setting := func(name string) (value, source string) {
		if flag := cmd.Flag(name); flag.Changed {
			return flag.Value.String(), "--" + name
		}
		return os.Getenv(claimVariable(name)), claimVariable(name)
	}
	name, source := setting("name")
	if c.Name = name; len(name) > wire.MaxName {
		return c, fmt.Errorf("%s: a name has at most %d bytes", source, wire.MaxName)
	}
	if value, source := setting("priority"); value != "" {
		if c.Priority, err = strconv.Atoi(strings.TrimSpace(value)); err != nil || c.Priority < 1 || c.Priority > fairshare.MaxWeight {
			return c, fmt.Errorf("%s: %q is not a whole number from 1 to %d", source, value, fairshare.MaxWeight)
		}
	}
	if value, source := setting("minimum"); value != "" {
		if c.Minimum, err = bytesize.Parse(value); err != nil {
			return c, fmt.Errorf("%s: %w", source, err)
		}
		if c.Minimum > fairshare.MaxBytes {
			return c, fmt.Errorf("%s: %s is more than any GPU has", source, bytesize.Format(c.Minimum))
		}
	}
	return c, nil
}

func daemonAnswers(ctx context.Context, socket string) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_, err := daemon.FetchStatus(ctx, socket)
	return err == nil
}

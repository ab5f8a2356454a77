//go:build distfiles

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"time"

	"github.com/resmgr/resmgr/internal/cli/manpage"
)

// No other package can import the commands. So with this tag, which only internal/dev/dist sets, the
// program takes a version and a date, and prints its man pages and completions as JSON, by path.
func init() {
	if len(os.Args) != 3 {
		log.Fatal("usage: resmgr VERSION YYYY-MM-DD")
	}
	date, err := time.Parse(time.DateOnly, os.Args[2])
	root := rootCommand(io.Discard, io.Discard)
	var bash, zsh, fish bytes.Buffer
	if err := errors.Join(err, root.GenBashCompletionV2(&bash, true), root.GenZshCompletion(&zsh), root.GenFishCompletion(&fish, true)); err != nil {
		log.Fatal(err)
	}
	files := map[string]string{
		"share/bash-completion/completions/resmgr":    bash.String(),
		"share/zsh/site-functions/_resmgr":            zsh.String(),
		"share/fish/vendor_completions.d/resmgr.fish": fish.String(),
	}
	for name, page := range manpage.Pages(root, os.Args[1], date) {
		files["share/man/man1/"+name] = page
	}
	if err := json.NewEncoder(os.Stdout).Encode(files); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

const module = "github.com/resmgr/resmgr"

// publish commits the working tree to a new repository and tags it. For the user that it returns, the go
// command finds this module there and all others in the module cache at hand, and git opens only files.
func (u user) publish() user {
	root, repo := u.in(testenv.Root()), u.path("resmgr.git")
	root.run(0, "go", "mod", "download")
	downloads := filepath.Join(root.run(0, "go", "env", "GOMODCACHE"), "cache", "download")

	config := fmt.Sprintf("[user]\nname = test\nemail = test@example.invalid\n[url %q]\ninsteadOf = https://%s\n", "file://"+repo, module)
	u.must(os.WriteFile(u.path("gitconfig"), []byte(config), 0o644))
	u = u.with("GIT_CONFIG_GLOBAL="+u.path("gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file")
	u.run(0, "git", "init", "--bare", repo)
	git := u.in(root.dir).with("GIT_DIR="+repo, "GIT_WORK_TREE="+root.dir, "GIT_INDEX_FILE="+u.path("index"))
	git.run(0, "git", "add", "--all")
	git.run(0, "git", "commit", "--quiet", "--message", "Release")
	git.run(0, "git", "tag", testVersion)

	// The Go that go.mod asks for may be one that the go on PATH has fetched.
	bin := filepath.Join(root.run(0, "go", "env", "GOROOT"), "bin")
	return u.with("PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "GOTOOLCHAIN=local",
		"GOPROXY=file://"+downloads, "GONOPROXY="+module, "GOSUMDB=off", "GOFLAGS=-modcacherw",
		"GOMODCACHE="+u.path("modules"), "GOBIN="+u.path("bin"))
}

func TestInstallFromGit(t *testing.T) {
	u := newUser(t, "git").publish()

	t.Run("command", func(t *testing.T) {
		u := user{t, u.dir, u.env}
		u.run(0, "go", "install", module+"/cmd/resmgr@"+testVersion)
		u.mainJob(u.path("bin/resmgr"))
	})

	t.Run("library", func(t *testing.T) {
		game := user{t, t.TempDir(), u.env}
		source, err := os.ReadFile(filepath.Join(testenv.Root(), "examples", "minimal", "main.go"))
		game.must(err)
		game.must(os.WriteFile(game.path("game.go"), source, 0o644))
		game.run(0, "go", "mod", "init", "example.invalid/game")
		game.run(0, "go", "get", module+"@"+testVersion)
		game.run(0, "go", "build")
		before, _, _ := bytes.Cut(source, []byte("m.NewTexture("))
		game.want(game.run(0, game.path("game")), `\b1 leak\b`, `hero`, fmt.Sprintf(`\bgame\.go:%d\b`, bytes.Count(before, []byte("\n"))+1))
	})
}

package simulate

import (
	"errors"
	"math/rand/v2"

	"github.com/resmgr/resmgr/host"
)

// The allocators' sizes hold the worst frame of any seed.
const (
	fewestCommands = 512
	commandSpread  = 512
	linearSize     = 1 << 20

	jobDepth   = 6
	jobScratch = 16 << 10
	stackSize  = 128 << 10
)

// scratch is the memory that does not outlast a frame.
type scratch struct {
	random   *rand.Rand
	linear   *host.Linear
	stack    *host.Stack
	commands []stamped
	deepest  int // the most bytes on the stack in this frame
}

// begin records the frame's draw commands, and runs its jobs.
func (s *scratch) begin() error {
	for range fewestCommands + s.random.IntN(fewestCommands) {
		c, err := allocStamped(s.linear, alignment+s.random.IntN(commandSpread), s.random)
		if err != nil {
			return err
		}
		s.commands = append(s.commands, c)
	}
	s.deepest = 0
	return s.job(1, 0)
}

// job holds its scratch while its children run. Its ancestors hold so many bytes.
func (s *scratch) job(depth, held int) error {
	marker := s.stack.Mark()
	work, err := allocStamped(s.stack, 1+s.random.IntN(jobScratch), s.random)
	held += len(work.data)
	s.deepest = max(s.deepest, held)
	if depth < jobDepth {
		for children := 1 + s.random.IntN(2); children > 0 && err == nil; children-- {
			err = s.job(depth+1, held)
		}
	}
	return errors.Join(err, work.check("a job's scratch"), s.stack.Rewind(marker))
}

func (s *scratch) end() (err error) {
	for i := 0; i < len(s.commands) && err == nil; i++ {
		err = s.commands[i].check("a draw command")
	}
	s.commands = s.commands[:0]
	return errors.Join(err, s.linear.Reset())
}

package worker

import (
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// idle holds the workers that wait for a job. Each ends by itself when this process does.
var idle = make(chan *process, runtime.GOMAXPROCS(0)) //nolint:gochecknoglobals // The workers are the process's.

// busy has an item for each worker at work, and so bounds their number.
var busy = make(chan struct{}, runtime.GOMAXPROCS(0)) //nolint:gochecknoglobals // The workers are the process's.

// A process is a worker, as its parent sees it.
type process struct {
	cmd     *exec.Cmd
	jobs    *gob.Encoder
	replies *gob.Decoder
	// held are the attachments that it has. lastBytes is the size of the latest, and heldBytes that of the others.
	held                 map[Key]bool
	heldBytes, lastBytes int
}

// dispatch gives a job to an idle worker or a new one.
func dispatch(ctx context.Context, j job) ([]byte, error) {
	busy <- struct{}{}
	defer func() { <-busy }()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p, err := take()
	if err != nil {
		return nil, fmt.Errorf("start a worker process: %w", err)
	}
	jobsDone.Add(1)
	var answer []byte
	done := make(chan error, 1)
	go func() { done <- p.exchange(j, &answer) }()
	select {
	case <-ctx.Done():
		p.kill()
		return nil, ctx.Err()
	case <-time.After(j.MaxTime):
		p.kill()
		return nil, Killed(fmt.Sprintf("it takes more than %v", j.MaxTime))
	case err := <-done:
		if err == nil {
			idle <- p
			return answer, nil
		}
	}
	if p.kill() == exitOutOfMemory {
		return nil, Killed(fmt.Sprintf("it needs more than %d MiB of memory", j.MaxMemory>>20))
	}
	return nil, Killed("it crashed the process that worked on it")
}

func take() (*process, error) {
	select {
	case p := <-idle:
		return p, nil
	default:
		return start()
	}
}

func start() (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Standard error is dropped: libraries print warnings there, and a crash may quote a Secret.
	cmd := exec.Command(self, marker)
	jobs, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &process{cmd: cmd, jobs: gob.NewEncoder(jobs), replies: gob.NewDecoder(replies)}, cmd.Start()
}

func (p *process) exchange(j job, answer *[]byte) error {
	if err := p.deliver(&j); err != nil {
		return err
	}
	if err := p.jobs.Encode(j); err != nil {
		return err
	}
	return p.replies.Decode(answer)
}

// kill ends the worker, and returns its exit code.
func (p *process) kill() int {
	_ = p.cmd.Process.Kill() // It has ended already if this fails.
	_ = p.cmd.Wait()         // The exit code tells how.
	return p.cmd.ProcessState.ExitCode()
}

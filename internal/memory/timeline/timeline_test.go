package timeline

import "testing"

func endFrame(line *Timeline, serial uint64) {
	line.Fence(line.Seal(), serial)
	line.EndFrame(serial, true)
}

func TestEpochsAndFramesRetireWithTheirFences(t *testing.T) {
	var line Timeline
	for _, serial := range []uint64{10, 20, 30} {
		endFrame(&line, serial)
	}
	if !line.Fenced(3) || line.Fenced(line.Open()) {
		t.Error("the sealed epochs alone have fences")
	}
	for _, step := range []struct{ reached, retired, next, throttle uint64 }{
		{9, 0, 10, 20}, {10, 1, 20, 20}, {29, 2, 30, 0}, {30, 3, 0, 0},
	} {
		line.Reached(step.reached)
		if line.Retired() != Epoch(step.retired) || line.Finished() != step.retired || line.NextFence() != step.next || line.Throttle(2) != step.throttle {
			t.Errorf("want %+v, got epoch %d, frame %d, next %d, throttle %d", step, line.Retired(), line.Finished(), line.NextFence(), line.Throttle(2))
		}
	}
}

func TestALaterFenceStandsInForOneThatFailed(t *testing.T) {
	var line Timeline
	lost := line.Seal()
	line.EndFrame(0, false)
	line.Reached(5)
	if !line.OwesFence() || line.Fenced(lost) || line.Retired() != 0 || line.Finished() != 0 {
		t.Fatalf("a frame without a fence counts as done: %+v", line)
	}
	line.Fence(line.Seal(), 6)
	if line.OwesFence() || !line.Fenced(lost) || line.Throttle(1) != 6 {
		t.Fatalf("the next fence does not stand in: %+v", line)
	}
	line.Reached(6)
	if line.Retired() <= lost || line.Finished() != 1 {
		t.Errorf("reaching it does not end the frame: %+v", line)
	}
}

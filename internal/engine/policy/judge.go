package policy

// A judge picks a tier's leader from the misses of its shadows. It favours
// leastRecent, which is never far wrong for long: the others win short runs by
// luck, and each change of leader costs uploads.
type judge struct {
	leader expert
	// lead is the bytes that each expert has saved over the leader since it last
	// stood at its floor. The floor is what lets old evidence go.
	lead [experts]int64
	// lap is the usual ticks of the clock between two uses that are too far
	// apart for leastRecent, or 0 if there have been none.
	lap uint64
}

// Divisors of a tier's room.
const (
	toLead   = 4  // the lead at which another expert takes over
	toReturn = 16 // the lead at which leastRecent does
	credit   = 8  // how far a leader other than leastRecent can get ahead
)

// handicap is the divisor of the surcharge on the others' misses.
const handicap = 16

// score records a use, idle ticks after the last, that the experts in missed
// would have had to upload.
func (j *judge) score(missed uint8, size, idle, room uint64) {
	if missed&leastRecent.bit() != 0 {
		if j.lap == 0 {
			j.lap = idle
		}
		j.lap = (7*j.lap + idle) / 8
	}
	var floor int64
	if j.leader != leastRecent {
		floor = -int64(room / credit)
	}
	for x := range experts {
		if x == j.leader {
			continue
		}
		lead, need := j.lead[x], room/toLead
		if missed&j.leader.bit() != 0 {
			lead += int64(size)
		}
		if missed&x.bit() != 0 {
			lead -= int64(size)
		}
		if x == leastRecent {
			need = room / toReturn
		} else if missed&x.bit() != 0 {
			lead -= int64(size / handicap)
		}
		if lead > int64(need) {
			j.leader, j.lead = x, [experts]int64{}
			return
		}
		j.lead[x] = max(lead, floor)
	}
}

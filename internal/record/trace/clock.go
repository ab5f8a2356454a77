package trace

// Clock ties a State to the machine's time, so that a trace can be laid beside a profile of the CPU.
// It is the field "clock" of the State's JSON, which older traces lack.
type Clock struct {
	// Origin is CLOCK_MONOTONIC, in microseconds, when a Frame's Micros was 0. It is 0 if that is not known.
	Origin uint64 `json:"origin"`
	Micros uint64 `json:"micros"` // as a Frame's
}

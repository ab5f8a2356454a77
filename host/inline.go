package host

// A fast path with its checks is too large for the compiler to inline as a method,
// but not as a function literal that is called once. Passing it through these puts
// it in the caller's loop, where checks of a constant size or alignment fold away.
// The literal does not escape, so it allocates nothing even where it is not inlined.

func inlineAlloc(f func() ([]byte, error)) ([]byte, error) { return f() }

func inlineFree(f func() error) error { return f() }

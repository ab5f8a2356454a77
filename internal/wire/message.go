// Package wire is the daemon's protocol, and its client. docs/protocol.md describes the format.
package wire

// Version is that of the protocol.
const Version = 1

// The paths that the socket serves.
const (
	StatusPath = "/v1/status"
	JoinPath   = "/v1/join"
)

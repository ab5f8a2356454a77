//go:build draco && linux && cgo

package main

import "testing"

func TestDracoVerifies(t *testing.T) {
	needVulkan(t)
	verifiesOnVulkan(t, corpusScene(t, "MorphPrimitivesTest"))
}

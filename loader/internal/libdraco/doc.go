// Package libdraco decodes Draco in worker processes, and registers that with
// package gltf. It is empty without the tag draco. Package loader/draco, through
// which programs import it, gives the reasons.
package libdraco

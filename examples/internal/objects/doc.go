// Package objects is an application's own Vulkan commands, for tests. They use the views, usages and
// formats of a deferred or ray-traced renderer, so that validation judges the objects that resmgr makes.
package objects

// Package nolibgl lets a program that imports it start on Linux where libGL is not installed.
//
// go-gl's Init names one function of libGL's. resmgr does not call Init, so this package
// defines that function, and the linker then finds no use for the library. It is for the command
// and for libresmgr alone: a user's program may call Init, and needs the real function.
package nolibgl

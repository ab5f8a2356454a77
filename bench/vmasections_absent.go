//go:build cgo && unix && !vma

package main

var vmaSections []section

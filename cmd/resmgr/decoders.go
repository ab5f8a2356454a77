package main

// The command reads all that the loader can. Package draco is empty without the tag of that name.
import (
	_ "github.com/resmgr/resmgr/loader/avif"
	_ "github.com/resmgr/resmgr/loader/draco"
)

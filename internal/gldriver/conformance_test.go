//go:build cgo

package gldriver_test

import (
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/drivertest"
	"github.com/resmgr/resmgr/internal/gldriver"
	"github.com/resmgr/resmgr/internal/testenv"
)

func TestConformance(t *testing.T) {
	drivertest.Run(t, func(t *testing.T) driver.Driver {
		d, err := gldriver.Open(gldriver.Options{Debug: true, OnMessage: func(m string) { t.Errorf("OpenGL: %s", m) }})
		if err != nil {
			testenv.Missing(t, "OpenGL", err)
		}
		return d
	})
}

package drivertest

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/driver"
)

// CreateSparse implements driver.Sparser.
func (s *Spy) CreateSparse(spec driver.Spec) (driver.Object, driver.SparseNeeds, error) {
	inner, ok := s.inner.(driver.Sparser)
	if !ok {
		return driver.Object{}, driver.SparseNeeds{}, fmt.Errorf("%s has no sparse textures: %w", s.Info().Name, errors.ErrUnsupported)
	}
	if err := s.enter("CreateSparse"); err != nil {
		return driver.Object{}, driver.SparseNeeds{}, err
	}
	o, needs, err := inner.CreateSparse(spec)
	if err == nil {
		s.count(func(c *Counts) { c.LiveObjects++ })
	}
	return o, needs, err
}

// Bind implements driver.Sparser.
func (s *Spy) Bind(binds []driver.Bind) error {
	if err := s.enter("Bind"); err != nil {
		return err
	}
	return s.inner.(driver.Sparser).Bind(binds)
}

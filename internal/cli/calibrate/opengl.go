package calibrate

import (
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/driver"
)

// Estimates makes levels on a device, and writes how far resmgr's sizes are from the change in the
// driver's own count. That count is the whole GPU's, so other programs disturb it. Render thread.
func Estimates(w io.Writer, dev *device.Device) (err error) {
	d := (*driver.Device)(dev).Driver()
	heaps := make([]driver.HeapBudget, len(d.Info().Heaps))
	if !d.Budgets(heaps) {
		return fmt.Errorf("%s has neither GL_NVX_gpu_memory_info nor GL_ATI_meminfo, so there is nothing to compare with", d.Info().Name)
	}
	m, err := manage(dev)
	if err != nil {
		return err
	}
	// Every level stays until the end, since a driver keeps freed memory for the next.
	var made []resmgr.Texture
	defer func() {
		for _, t := range made {
			err = errors.Join(err, m.Release(t))
		}
		err = errors.Join(err, m.Close())
	}()
	rows := [][]string{{"level", "estimated", "the driver counts", "difference"}}
	var allEstimated, allCounted uint64
	for _, l := range levels(d) {
		d.Budgets(heaps)
		before, estimated := heaps[0].Usage, uint64(0)
		for _, s := range l.textures {
			needs, err := d.Needs(s)
			if err != nil {
				return err
			}
			// Some drivers take memory only once a texture has content.
			var pixels []byte
			if s.Copyable() {
				pixels = make([]byte, s.Size)
			}
			t, err := m.NewTexture(describe(s), pixels)
			if err != nil {
				return err
			}
			made, estimated = append(made, t), estimated+needs.Size
			if err := m.WaitIdle(); err != nil {
				return err
			}
		}
		if d.Budgets(heaps); heaps[0].Usage <= before {
			return fmt.Errorf("the count of %s did not rise for %s of textures, so there is nothing to compare with", d.Info().Name, bytesize.Format(estimated))
		}
		counted := heaps[0].Usage - before
		rows = append(rows, difference(l.name, estimated, counted))
		allEstimated, allCounted = allEstimated+estimated, allCounted+counted
	}
	// A driver takes memory in large pieces, so one level may be charged for the next. The sum is steadier.
	rows = append(rows, difference("all", allEstimated, allCounted))
	_, err = fmt.Fprintf(w, "%s\n%s", heading(d.Info()), text.Table("  ", "lrrr", rows))
	return err
}

func difference(name string, estimated, counted uint64) []string {
	return []string{name, bytesize.Format(estimated), bytesize.Format(counted), fmt.Sprintf("%+.1f%%", 100*(float64(counted)/float64(estimated)-1))}
}

// manage opens a Manager that no profile or daemon of the environment's holds back.
func manage(dev *device.Device) (*resmgr.Manager, error) {
	(*driver.Device)(dev).SetOwnProfile()
	(*driver.Device)(dev).SetAlone()
	return resmgr.New(dev, resmgr.Options{Report: io.Discard})
}

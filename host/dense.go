package host

import (
	"reflect"

	"github.com/resmgr/resmgr/handles"
)

// Dense keeps values of any type side by side, for loops over all of them. Removing
// one moves the last into its place, and handles follow the values that they name.
type Dense[T any] struct {
	values []T
	names  []handles.Handle[int] // of values
	places handles.Table[int]
	container
}

// NewDense returns a table for n values. Options.From and Options.Buffer do not apply.
func NewDense[T any](n int, opts Options) (*Dense[T], error) {
	d := new(Dense[T])
	if err := d.init(d, "dense", reflect.TypeFor[T](), n, opts); err != nil {
		return nil, err
	}
	d.values = make([]T, 0, n)
	return d, nil
}

// Insert puts a value after the others, and returns its handle.
func (d *Dense[T]) Insert(value T) (handles.Handle[T], error) {
	if len(d.values) == cap(d.values) {
		n, err := d.more()
		if err != nil {
			return handles.Handle[T]{}, err
		}
		d.values = append(make([]T, 0, len(d.values)+n), d.values...)
	}
	h := d.places.Insert(len(d.values))
	d.values, d.names = append(d.values, value), append(d.names, h)
	d.added()
	return handles.Handle[T](h), nil
}

// Get returns the value that h names. The pointer is good until the next Insert or Remove.
func (d *Dense[T]) Get(h handles.Handle[T]) (*T, error) {
	i, err := d.places.Get(handles.Handle[int](h))
	if err != nil {
		return nil, err
	}
	return &d.values[*i], nil
}

// Remove makes h stale and returns the value that it named. A loop that removes
// values runs from the last to the first.
func (d *Dense[T]) Remove(h handles.Handle[T]) (value T, err error) {
	i, err := d.places.Remove(handles.Handle[int](h))
	if err != nil {
		return value, err
	}
	last := len(d.values) - 1
	if place, err := d.places.Get(d.names[last]); err == nil {
		*place = i
	}
	value, d.values[i], d.names[i] = d.values[i], d.values[last], d.names[last]
	clear(d.values[last:])
	d.values, d.names = d.values[:last], d.names[:last]
	d.remove(d.valueSize)
	return value, nil
}

// Values returns the live values themselves. The slice is good until the next Insert or Remove.
func (d *Dense[T]) Values() []T { return d.values[:len(d.values):len(d.values)] }

// Handle returns the handle of Values()[i], or the zero Handle if there is no such value.
func (d *Dense[T]) Handle(i int) (h handles.Handle[T]) {
	if i >= 0 && i < len(d.names) {
		h = handles.Handle[T](d.names[i])
	}
	return h
}

func (d *Dense[T]) forget() {
	d.values, d.names, d.places = nil, nil, handles.Table[int]{}
	d.empty()
}

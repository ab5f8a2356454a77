package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
)

// ReadJSON reads what WriteJSON wrote, as a stream. It passes over fields that it does
// not know, and refuses a report that is damaged, foreign or of a newer Schema.
func ReadJSON(r io.Reader) (*Snapshot, error) {
	d := &decoder{Decoder: json.NewDecoder(text.AsUTF8(r)), seen: map[string]bool{}}
	d.UseNumber()
	first, err := d.Token()
	_, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the report is empty")
	case malformed || err == nil && first != json.Delim('{'):
		return nil, errors.New("not a resmgr report: it is not a JSON object")
	}
	s := new(Snapshot)
	if err == nil {
		err = d.snapshot(s)
	}
	_, malformed = errors.AsType[*json.SyntaxError](err)
	// The schema is judged before the fields, since a newer one may give any of them another type.
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the report is damaged or cut off: %w", io.ErrUnexpectedEOF)
	case malformed || errors.Is(err, errTrailing):
		return nil, fmt.Errorf("the report is damaged or cut off: %w", err)
	case err != nil:
		return nil, fmt.Errorf("reading the report: %w", err)
	case s.Schema < 1:
		return nil, errors.New(`not a resmgr report: it has no "schema" number`)
	case s.Schema > Schema:
		return nil, fmt.Errorf("the report has schema %d, and this resmgr reads up to %d: use a newer resmgr", s.Schema, Schema)
	}
	for _, name := range []string{"device", "budgets", "resources"} {
		if !d.seen[name] {
			return nil, fmt.Errorf("not a resmgr report: it has no %q", name)
		}
	}
	if d.mismatch != nil {
		return nil, fmt.Errorf("the report is damaged: %w", d.mismatch)
	}
	return s, nil
}

var errTrailing = errors.New("more follows its end")

// decoder holds the text of one row of a list at a time.
type decoder struct {
	*json.Decoder
	seen     map[string]bool // the Snapshot's fields that the report has
	field    string          // the one being read
	mismatch error           // the first value of a wrong type, which does not end the reading
}

// snapshot reads from after the opening brace to the end of the input.
func (d *decoder) snapshot(s *Snapshot) error {
	fields := map[string]reflect.Value{}
	for field, value := range reflect.ValueOf(s).Elem().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields[name] = value
	}
	for d.More() {
		key, err := d.Token()
		if err != nil {
			return err
		}
		d.field = strings.ToLower(fmt.Sprint(key))
		value, known := fields[d.field]
		switch {
		case !known || !value.CanSet():
			err = d.Decode(new(json.RawMessage))
		case value.Kind() == reflect.Slice:
			d.seen[d.field], err = true, d.list(value)
		default:
			d.seen[d.field], err = true, d.value(value)
		}
		if err != nil {
			return err
		}
	}
	if _, err := d.Token(); err != nil {
		return err
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return errTrailing
	}
	return nil
}

func (d *decoder) value(into reflect.Value) error {
	err := d.Decode(into.Addr().Interface())
	if _, wrong := errors.AsType[*json.UnmarshalTypeError](err); wrong {
		d.note(err)
		return nil
	}
	return err
}

func (d *decoder) note(mismatch error) {
	if d.mismatch == nil {
		d.mismatch = fmt.Errorf("in %q: %w", d.field, mismatch)
	}
}

// list gathers rows in pages, since a slice that grows leaves several times its size as garbage.
func (d *decoder) list(into reflect.Value) error {
	switch first, err := d.Token(); {
	case err != nil || first == nil:
		return err
	case first != json.Delim('['):
		d.note(errors.New("it is not a list"))
		return d.skipRest(first)
	}
	const pageRows = 256
	var pages []reflect.Value
	n := 0
	for ; d.More(); n++ {
		if n%pageRows == 0 {
			pages = append(pages, reflect.MakeSlice(into.Type(), pageRows, pageRows))
		}
		if err := d.value(pages[n/pageRows].Index(n % pageRows)); err != nil {
			return err
		}
	}
	into.Set(reflect.MakeSlice(into.Type(), n, n))
	for i, page := range pages {
		reflect.Copy(into.Slice(i*pageRows, n), page)
	}
	_, err := d.Token()
	return err
}

// skipRest reads to the end of a value whose first token has been read.
func (d *decoder) skipRest(token json.Token) (err error) {
	for depth := 0; err == nil; token, err = d.Token() {
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if depth == 0 {
			break
		}
	}
	return err
}

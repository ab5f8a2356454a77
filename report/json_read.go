package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode"

	"github.com/resmgr/resmgr/internal/base/text"
)

// ReadJSON reads what WriteJSON wrote, as a stream. It passes over fields that it does
// not know, and refuses a report that is damaged, foreign or of a newer Schema.
func ReadJSON(r io.Reader) (*Snapshot, error) {
	in := bufio.NewReader(text.AsUTF8(r))
	d := &decoder{Decoder: json.NewDecoder(in), seen: map[string]bool{}}
	d.UseNumber()
	var first json.Token
	err := skipSpace(in)
	if err == nil {
		first, err = d.Token()
	}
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
	if err == nil {
		err = atEnd(io.MultiReader(d.Buffered(), in))
	}
	_, malformed = errors.AsType[*json.SyntaxError](err)
	// The schema is judged before the fields, since a newer one may give any of them another type.
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the report is damaged or cut off: %w", io.ErrUnexpectedEOF)
	case malformed:
		return nil, fmt.Errorf("the report is damaged or cut off: %s%w", d.place(), err)
	case errors.Is(err, errTrailing):
		return nil, fmt.Errorf("the report is damaged or cut off: %w", err)
	case err != nil:
		return nil, fmt.Errorf("reading the report: %w", err)
	case s.Schema < 1 && d.seen["schema"]:
		return nil, errors.New(`not a resmgr report: its "schema" is not a plain whole number, such as 1`)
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
	// A program that is older than these lists leaves them nil, and must read back what it wrote.
	if len(s.Scenes) == 0 {
		s.Scenes = nil
	}
	if len(s.Unread) == 0 {
		s.Unread = nil
	}
	return s, nil
}

var errTrailing = errors.New("more follows its end")

// skipSpace passes over any white space, also the kinds that JSON does not know and that pasted text has.
func skipSpace(in *bufio.Reader) error {
	for {
		if c, _, err := in.ReadRune(); err != nil {
			return err
		} else if !unicode.IsSpace(c) {
			return in.UnreadRune()
		}
	}
}

// atEnd fails if more than white space is left.
func atEnd(rest io.Reader) error {
	err := skipSpace(bufio.NewReader(rest))
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(err, errTrailing)
}

// decoder holds the text of one row of a list at a time.
type decoder struct {
	*json.Decoder
	seen     map[string]bool // the Snapshot's fields that the report has
	field    string          // the one being read
	row      int             // of that field, from 1; 0 outside a list
	mismatch error           // the first value of a wrong type, which does not end the reading
}

// place begins a message with where the decoder is.
func (d *decoder) place() string {
	switch {
	case d.row > 0:
		return fmt.Sprintf("in row %d of %q: ", d.row, d.field)
	case d.field != "":
		return fmt.Sprintf("in %q: ", text.Short(d.field))
	}
	return ""
}

// snapshot reads from after the opening brace to the closing one.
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
	_, err := d.Token()
	return err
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
		d.mismatch = fmt.Errorf("%s%w", d.place(), mismatch)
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
		d.row = n + 1
		if err := d.value(pages[n/pageRows].Index(n % pageRows)); err != nil {
			return err
		}
	}
	d.row = 0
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

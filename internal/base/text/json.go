package text

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strings"
)

// WriteJSON writes a struct as indented JSON, with names left as they are. Its lists are written a row at a time,
// so that a long one is never in memory as text. Neither they nor the lists in their rows are null.
func WriteJSON[T any](w io.Writer, v *T) error {
	frame := *v
	type list struct {
		opening string
		rows    reflect.Value
	}
	var lists []list
	for field, value := range reflect.ValueOf(&frame).Elem().Fields() {
		if name := field.Tag.Get("json"); isList(field.Type) && name != "" && name != "-" && !strings.Contains(name, ",") {
			// No string has a line break, and no deeper field has this indent.
			lists = append(lists, list{"\n  \"" + name + "\": [", value.Slice(0, value.Len())})
			value.Set(reflect.MakeSlice(field.Type, 0, 0))
		}
	}
	var text bytes.Buffer
	if err := indenting(&text, "").Encode(&frame); err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	for _, l := range lists {
		_, _ = out.Write(text.Next(bytes.Index(text.Bytes(), []byte(l.opening)) + len(l.opening))) // an error stays for the next write
		if err := writeRows(out, l.rows); err != nil {
			return err
		}
	}
	_, _ = out.Write(text.Bytes())
	return out.Flush()
}

func isList(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8
}

func indenting(w io.Writer, margin string) *json.Encoder {
	enc := json.NewEncoder(w)
	enc.SetIndent(margin, "  ")
	enc.SetEscapeHTML(false)
	return enc
}

func writeRows(out io.Writer, rows reflect.Value) error {
	const margin = "    "
	var text bytes.Buffer
	enc, row := indenting(&text, margin), reflect.New(rows.Type().Elem()).Elem()
	empty := emptier(row)
	for i := range rows.Len() {
		row.Set(rows.Index(i))
		empty()
		text.Reset()
		text.WriteString("\n" + margin)
		if err := enc.Encode(row.Addr().Interface()); err != nil {
			return err
		}
		if i < rows.Len()-1 {
			text.Bytes()[text.Len()-1] = ','
		} else {
			text.WriteString("  ")
		}
		if _, err := out.Write(text.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// emptier returns a function that makes a nil list an empty one, be that row or one of its fields.
func emptier(row reflect.Value) func() {
	var lists, empty []reflect.Value
	add := func(v reflect.Value) {
		if isList(v.Type()) && v.CanSet() {
			lists, empty = append(lists, v), append(empty, reflect.MakeSlice(v.Type(), 0, 0))
		}
	}
	if add(row); row.Kind() == reflect.Struct {
		for _, field := range row.Fields() {
			add(field)
		}
	}
	return func() {
		for i, l := range lists {
			if l.IsNil() {
				l.Set(empty[i])
			}
		}
	}
}

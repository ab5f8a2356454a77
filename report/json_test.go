package report_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/resmgr/resmgr/report"
)

// longest records the largest piece that passes through it.
type longest struct {
	bytes.Buffer
	piece int
}

func (l *longest) Write(p []byte) (int, error) {
	l.piece = max(l.piece, len(p))
	return l.Buffer.Write(p)
}

func (l *longest) Read(p []byte) (int, error) {
	l.piece = max(l.piece, len(p))
	return l.Buffer.Read(p)
}

func TestLongListsAreStreamed(t *testing.T) {
	s := &report.Snapshot{Scenes: []report.Scene{{Path: "a.gltf"}}, Unread: []report.Unread{{Path: "b.fbx"}}}
	for i := range 1000 {
		name := fmt.Sprint("\n  \"files\": [", i, strings.Repeat(".", 200))
		s.Resources = append(s.Resources, report.Resource{Name: name, Aliases: []string{}})
		s.Files, s.Blocks = append(s.Files, report.File{Name: name}), append(s.Blocks, report.Block{Pool: name})
	}
	var file longest
	if err := s.WriteJSON(&file); err != nil {
		t.Fatal(err)
	}
	streamed := file.String()
	got, err := report.ReadJSON(&file)
	if err != nil || !reflect.DeepEqual(got.Resources, s.Resources) || !reflect.DeepEqual(got.Files, s.Files) || file.piece > 64<<10 {
		t.Fatalf("%v; the largest piece had %d bytes", err, file.piece)
	}
	if plain, err := json.MarshalIndent(got, "", "  "); err != nil || streamed != string(plain)+"\n" {
		t.Errorf("the stream is not what encoding/json writes: %v", err)
	}
}

func TestReadJSONTakesFilesAsToolsSaveThem(t *testing.T) {
	good := written(t, sample("é").WriteJSON)
	want, _ := report.ReadJSON(strings.NewReader(good))
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(good), &fields); err != nil {
		t.Fatal(err)
	}
	fields["later"] = json.RawMessage(`{"a": [1e999]}`)
	sorted, _ := json.Marshal(fields)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(good)
	for how, in := range map[string]string{
		"sorted": string(sorted), "UTF-16": wide, "CRLF": strings.ReplaceAll(good, "\n", "\r\n"),
		"pasted": "\uFEFF\u00a0\n" + good + "\u00a0\f",
	} {
		if got, err := report.ReadJSON(iotest.OneByteReader(strings.NewReader(in))); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v", how, err)
		}
	}
}

func TestReadJSONNamesTheCause(t *testing.T) {
	const whole = `{"schema": 1, "device": {}, "budgets": [{}], "resources": [{"name": "a"}, {}]}`
	for n := 1; n < len(whole); n++ {
		if _, err := report.ReadJSON(strings.NewReader(whole[:n])); err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Errorf("%s: %v", whole[:n], err)
		}
	}
	for in, want := range map[string]string{
		`{"resources": {"a": [{}]}, "budgets": [7], "schema": 2}`:     "has schema 2",
		`{"schema": 1, "device": {}, "budgets": [], "resources": {}}`: `in "resources": it is not a list`,
		`{"schema": 1, "budgets": [{}, {"used": NaN}]}`:               `in row 2 of "budgets": invalid character 'N'`,
		`{"schema": 1, "budgets": [{}], "frame": NaN}`:                `in "frame": invalid character 'N'`,
		`{"schema": 1.0}`:                     `its "schema" is not a plain whole number`,
		strings.Replace(whole, `"a"`, "7", 1): `in row 1 of "resources": `,
		whole + "\n]":                         "more follows its end",
	} {
		if _, err := report.ReadJSON(strings.NewReader(in)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", in, err, want)
		}
	}
	for _, n := range []int{0, 60, len(whole)} {
		if _, err := report.ReadJSON(io.MultiReader(strings.NewReader(whole[:n]), iotest.ErrReader(io.ErrClosedPipe))); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("a read that fails after %d bytes gives %v", n, err)
		}
	}
}

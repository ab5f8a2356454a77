package budget

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/resmgr/resmgr/internal/base/text"
)

// node is a value of a file. Tables, inline tables and dotted keys read alike,
// and so do arrays and arrays of tables.
type node struct {
	key      string // in lower case; empty for an element of an array
	path     string // the keys from the top of the file
	line     int
	kind     unstable.Kind // Table, Array, or that of a scalar
	value    string
	children []*node
}

// lineError is a fault at a line of the file that is being read.
type lineError struct {
	line int
	error
}

func (e lineError) Unwrap() error { return e.error }

func (n *node) errorf(format string, args ...any) error {
	return lineError{n.line, fmt.Errorf(format, args...)}
}

func readTree(data []byte) (*node, error) {
	if len(data) > maxFileSize {
		return nil, errors.New("the text is above the limit of 1 MiB")
	}
	plain, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	data = []byte(plain)
	if err := checkExtent(data); err != nil {
		return nil, err
	}
	// Only the full decoder checks all of TOML's rules; only the parser tells lines.
	if err := toml.Unmarshal(data, new(map[string]any)); err != nil {
		return nil, syntaxError(data, err)
	}
	root := &node{kind: unstable.Table}
	table := root
	var parser unstable.Parser
	for parser.Reset(data); parser.NextExpression(); {
		if e := parser.Expression(); e.Kind == unstable.KeyValue {
			_, err = table.insert(data, e)
		} else {
			table, err = root.insert(data, e)
		}
		if err != nil {
			return nil, err
		}
	}
	return root, nil
}

func syntaxError(data []byte, err error) error {
	hint := `a setting looks like: limit = "512 MiB"`
	at, located := errors.AsType[*toml.DecodeError](err)
	line := 0
	if located {
		line, _ = at.Position()
		lines := strings.Split(string(data), "\n")
		_, value, _ := strings.Cut(strings.ToLower(lines[min(max(line, 1), len(lines))-1]), "=")
		switch value = strings.TrimSpace(value); {
		case strings.ContainsAny(value, "“”‘’„"):
			hint = `the quotes are curly; write straight ones: "`
		case value == "true" || value == "false":
			hint = "write " + value + " in lower case"
		case strings.HasPrefix(value, `"`) && strings.Contains(value, `\`):
			hint = "write a path with / in place of \\"
		case value != "" && !strings.ContainsAny(value, `"'[{`):
			hint = "put all but a plain number in quotes; " + hint
		}
	}
	err = fmt.Errorf("not valid TOML: %s (%s)", strings.TrimPrefix(err.Error(), "toml: "), hint)
	if located {
		return lineError{line, err}
	}
	return err
}

// insert adds a heading or a key with its value, and returns the node that it names.
func (n *node) insert(data []byte, e *unstable.Node) (*node, error) {
	for it := e.Key(); it.Next(); {
		key := strings.ToLower(strings.TrimSpace(string(it.Node().Data)))
		line := 1 + bytes.Count(data[:it.Node().Raw.Offset], []byte("\n"))
		kind := unstable.Table
		if it.IsLast() && e.Kind == unstable.ArrayTable {
			kind = unstable.Array
		}
		next := n.child(key)
		switch {
		case next == nil:
			next = &node{key: key, path: strings.TrimPrefix(n.path+"."+key, "."), line: line, kind: kind}
			n.children = append(n.children, next)
		case !it.IsLast() && next.kind == unstable.Array && len(next.children) > 0:
			// A heading below an array of tables belongs to its last element.
			next = next.children[len(next.children)-1]
		case next.kind != kind || it.IsLast() && e.Kind == unstable.KeyValue:
			return nil, lineError{line, fmt.Errorf("%s is set twice", next.path)}
		}
		if n = next; kind == unstable.Array {
			n = n.element(line)
		}
	}
	if e.Kind != unstable.KeyValue {
		return n, nil
	}
	return n, n.fill(data, e.Value())
}

func (n *node) element(line int) *node {
	e := &node{path: n.path, line: line, kind: unstable.Table}
	n.children = append(n.children, e)
	return e
}

func (n *node) fill(data []byte, v *unstable.Node) (err error) {
	if v.Kind != unstable.InlineTable {
		n.kind, n.value = v.Kind, strings.TrimSpace(string(v.Data))
	}
	for it := v.Children(); err == nil && it.Next(); {
		switch c := it.Node(); {
		case v.Kind == unstable.InlineTable:
			_, err = n.insert(data, c)
		case c.Kind == unstable.String:
			err = n.element(1+bytes.Count(data[:c.Raw.Offset], []byte("\n"))).fill(data, c)
		default:
			err = n.element(n.line).fill(data, c)
		}
	}
	return err
}

func (n *node) child(key string) *node {
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.key == key }); i >= 0 {
		return n.children[i]
	}
	return nil
}

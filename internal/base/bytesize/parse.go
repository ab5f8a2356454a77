package bytesize

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

var (
	sizeSyntax = regexp.MustCompile(`^([0-9.,_]+)[\s\p{Zs}]*(\pL*)$`)
	decimal    = regexp.MustCompile(`^(\d+(_\d+)*(\.\d+)?|\.\d+)$`)
	grouped    = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	unitSyntax = regexp.MustCompile(`^([kmgtpe])(b|ib|i|)$`)
)

// Parse reads a positive size, exactly, and rounds it down to whole bytes.
// Units are those of GNU coreutils, in any letter case: KB, MB, GB are powers of
// 1000; KiB, MiB, GiB and the bare K, M, G are powers of 1024; none means bytes.
func Parse(s string) (uint64, error) {
	n, err := parse(strings.TrimSpace(s))
	if err != nil {
		return 0, fmt.Errorf("size %q %w", s, err)
	}
	return n, nil
}

var errSyntax = errors.New(`is not a number with a unit, such as "512 MiB" or "1.5 GB"`)

func parse(s string) (uint64, error) {
	if strings.HasPrefix(s, "-") {
		return 0, errors.New("is negative")
	}
	parts := sizeSyntax.FindStringSubmatch(s)
	if parts == nil {
		return 0, errSyntax
	}
	value, err := number(parts[1])
	if err != nil {
		return 0, err
	}
	scale, err := unit(parts[2])
	if err != nil {
		return 0, err
	}
	if scale == 1 && (strings.Contains(parts[1], ".") || !value.IsInt()) {
		return 0, errors.New("is not a whole number of bytes; add a unit, such as MiB or GiB")
	}
	value.Mul(value, new(big.Rat).SetUint64(scale))
	n := new(big.Int).Quo(value.Num(), value.Denom())
	switch {
	case !n.IsUint64():
		return 0, errors.New("does not fit in 64 bits")
	case n.Sign() == 0:
		return 0, errors.New("is zero; the least is 1 byte")
	}
	return n.Uint64(), nil
}

// number takes a comma for a thousands separator or a decimal mark, where only
// one reading is possible.
func number(s string) (*big.Rat, error) {
	switch {
	case !grouped.MatchString(s):
		s = strings.Replace(s, ",", ".", 1)
	case strings.Count(s, ",") == 1 && !strings.Contains(s, "."):
		return nil, fmt.Errorf("is ambiguous: write %s or %s", strings.Replace(s, ",", "", 1), strings.Replace(s, ",", ".", 1))
	default:
		s = strings.ReplaceAll(s, ",", "")
	}
	if !decimal.MatchString(s) {
		return nil, errSyntax
	}
	value, ok := new(big.Rat).SetString(strings.ReplaceAll(s, "_", ""))
	if !ok {
		return nil, errSyntax
	}
	return value, nil
}

func unit(s string) (uint64, error) {
	lower := strings.ToLower(s)
	switch lower {
	case "", "b", "byte", "bytes":
		return 1, nil
	}
	parts := unitSyntax.FindStringSubmatch(lower)
	if parts == nil {
		return 0, fmt.Errorf("has the unknown unit %q; use B, KiB, MiB, GiB, TiB, or KB, MB, GB, TB", s)
	}
	base := uint64(1024)
	if parts[2] == "b" {
		base = 1000
	}
	scale := base
	for range strings.Index("kmgtpe", parts[1]) {
		scale *= base
	}
	return scale, nil
}

// Package mipmap makes images without package ui.
package mipmap

import "github.com/hajimehoshi/ebiten/v2/internal/atlas"

type Mipmap struct{ atlas.Image }

func (m *Mipmap) Shrink() { m.level() }

func (m *Mipmap) level() { (&atlas.Image{Width: m.Width / 2, Height: m.Height / 2}).Use() }

package drm

import (
	"io/fs"
	"path"
	"strings"
)

func readCards(root fs.FS) []Card {
	cards := []Card{}
	names, _ := fs.Glob(root, "sys/class/drm/card*")
	for _, name := range names {
		if strings.Contains(path.Base(name), "-") {
			continue // a connector, such as card0-DP-1
		}
		size := func(file string) *uint64 {
			data, _ := fs.ReadFile(root, name+"/device/mem_info_"+file)
			return parseSize(string(data))
		}
		card := Card{
			Name: path.Base(name), Total: size("vram_total"), Used: size("vram_used"),
			VisibleTotal: size("vis_vram_total"), VisibleUsed: size("vis_vram_used"),
		}
		if target, err := fs.ReadLink(root, name+"/device"); err == nil {
			card.Device = path.Base(target)
		}
		if card.Total != nil || card.Used != nil {
			cards = append(cards, card)
		}
	}
	return cards
}

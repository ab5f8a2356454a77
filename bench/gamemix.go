//go:build vma

package main

import (
	"math/rand/v2"
	"slices"

	"github.com/resmgr/resmgr/pixel"
)

// The tables count the Create events in a trace of SuperTuxKart 1.4 (Debian's 1.4+dfsg-2), with its Vulkan
// renderer on lavapipe, as it starts, loads a race and draws its first frames:
//
//	resmgr run --trace game.trace -- supertuxkart --render-driver=vulkan --no-sound --windowed -s 640x480 \
//		--disable-hd-textures --track=lighthouse --numkarts=8 --profile-time=8
//
// They leave out its swapchain, two depth buffers and one cube map. A trace does not tell a buffer's usage.

var gameBuffers = []struct{ count, size uint32 }{
	{2, 16}, {1, 48}, {1, 49}, {1, 56}, {1, 64}, {1, 65}, {1, 84}, {2, 90}, {1, 100}, {3, 104}, {1, 112}, {1, 115}, {3, 128},
	{1, 147}, {1, 169}, {2, 176}, {1, 180}, {1, 187}, {1, 190}, {2, 192}, {2, 195}, {1, 196}, {1, 198}, {1, 210}, {1, 232},
	{2, 240}, {3, 256}, {1, 285}, {2, 288}, {2, 294}, {1, 306}, {1, 308}, {1, 320}, {1, 336}, {2, 352}, {1, 357}, {2, 360},
	{1, 364}, {3, 368}, {1, 374}, {5, 378}, {6, 384}, {3, 396}, {2, 399}, {4, 400}, {1, 408}, {5, 420}, {2, 429}, {3, 432},
	{6, 440}, {2, 441}, {1, 448}, {2, 450}, {3, 462}, {1, 476}, {4, 480}, {1, 483}, {6, 484}, {3, 504}, {1, 512}, {2, 518},
	{4, 520}, {1, 528}, {2, 540}, {4, 570}, {2, 576}, {4, 600}, {3, 608}, {1, 612}, {2, 616}, {7, 630}, {4, 640}, {1, 648},
	{1, 651}, {3, 660}, {1, 690}, {1, 693}, {8, 704}, {6, 720}, {4, 748}, {5, 750}, {11, 768}, {1, 775}, {3, 780}, {3, 792},
	{1, 800}, {1, 810}, {4, 832}, {2, 840}, {1, 870}, {8, 896}, {1, 928}, {1, 936}, {3, 960}, {1, 968}, {2, 1024}, {1, 1050},
	{1, 1088}, {1, 1230}, {1, 1280}, {1, 1332}, {3, 1392}, {1, 1472}, {1, 1680}, {11, 2768}, {29, 5488}, {2, 12000},
	{2, 18892}, {59, 21872}, {7, 21904}, {3, 31312}, {2, 37792}, {20, 43728}, {1, 65536}, {1, 65584}, {49, 87408},
	{6, 87440}, {1, 121072}, {3, 126592}, {7, 174800}, {4, 174864}, {1, 235312}, {1, 262144}, {99, 349552}, {1, 1048576},
	{1, 2796240}, {2, 6479008}, {2, 8326728}, {1, 8388768},
}

var gameImages = []struct {
	count                 uint32
	format                pixel.Format
	width, height, levels uint32
}{
	{3, pixel.BC3, 16, 16, 5}, {1, pixel.BC3, 32, 16, 6}, {3, pixel.BC3, 32, 32, 6}, {3, pixel.BC3, 32, 64, 7},
	{8, pixel.BC3, 64, 32, 7}, {1, pixel.BC3, 64, 63, 7}, {28, pixel.BC3, 64, 64, 7}, {59, pixel.BC3, 128, 128, 8},
	{1, pixel.BC3, 128, 256, 9}, {1, pixel.BC3, 128, 384, 9}, {1, pixel.BC3, 128, 512, 10}, {7, pixel.BC3, 256, 64, 9},
	{3, pixel.BC3, 256, 89, 9}, {19, pixel.BC3, 256, 128, 9}, {49, pixel.BC3, 256, 256, 9}, {1, pixel.BC3, 256, 512, 10},
	{1, pixel.BC3, 300, 300, 9}, {5, pixel.BC3, 512, 128, 10}, {6, pixel.BC3, 512, 256, 10}, {1, pixel.BC3, 512, 341, 10},
	{99, pixel.BC3, 512, 512, 10}, {4, pixel.BC3, 1024, 128, 11}, {1, pixel.BC3, 2048, 1024, 12}, {1, pixel.R8, 256, 256, 9},
	{1, pixel.R8, 512, 512, 10}, {2, pixel.RGBA8, 2, 2, 1}, {1, pixel.RGBA8, 512, 512, 10}, {1, pixel.RGBA8, 576, 576, 1},
}

// largestOfGame lets 10,000 fit the budget. What is larger is quartered until it is not, as by dropping levels.
const largestOfGame = 256 << 10

// gameOps has one op for each resource that the game made.
var gameOps = func() (ops []deviceOp) {
	for _, b := range gameBuffers {
		for b.size > largestOfGame {
			b.size /= 4
		}
		ops = append(ops, slices.Repeat([]deviceOp{{size: b.size}}, int(b.count))...)
	}
	for _, im := range gameImages {
		size, _ := im.format.TextureSize(int(im.width), int(im.height), 1, 1, int(im.levels)) // the game could make it
		for ; size > largestOfGame; size /= 4 {
			im.width, im.height, im.levels = im.width/2, im.height/2, max(im.levels-1, 1)
		}
		o := deviceOp{format: im.format, width: im.width, height: im.height, levels: im.levels}
		ops = append(ops, slices.Repeat([]deviceOp{o}, int(im.count))...)
	}
	return ops
}()

func drawFromGame(rng *rand.Rand) deviceOp { return oneOf(rng, gameOps) }

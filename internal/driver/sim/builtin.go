package sim

import "github.com/resmgr/resmgr/internal/driver"

const (
	local     = driver.DeviceLocal
	visible   = driver.HostVisible
	coherent  = driver.HostVisible | driver.HostCoherent
	cached    = driver.HostCached
	lazy      = driver.LazilyAllocated
	protected = driver.Protected
	amd       = driver.DeviceCoherent | driver.DeviceUncached
)

// reports holds the Vulkan Hardware Database's reports, each as NUMBER.json.
const reports = "https://github.com/kainino0x/gpuinfo-vulkan-reports-mirror/blob/885f16cc9aa47d9185e7c89007c67d433c780a07/reports/"

// standard is no real product: a discrete GPU of 8 GiB, with a small window
// that the host can map, and the least allocation count that Vulkan allows.
var standard = layout{
	"Simulated discrete GPU (8 GiB)", "",
	[]heap{{8 << 30, true}, {16 << 30, false}, {256 << 20, true}},
	[]memoryType{{0, local}, {1, coherent}, {1, coherent | cached}, {2, local | coherent}},
	limits{1024, 64, 4096, 4 << 30, 256, 16},
	ownMemory, gpu{sparseSpace: 1 << 40},
}

// builtIn has what real GPUs report. The limits are: granularity, atom,
// allocation count, allocation size, uniform alignment and storage alignment.
var builtIn = map[string]layout{
	"amd-rx6800xt": {
		"AMD Radeon RX 6800 XT (windows, driver 2.0.342)", reports + "38848.json",
		[]heap{{16894656512, true}, {34299117568, false}, {268435456, true}},
		[]memoryType{
			{0, local}, {1, coherent}, {2, local | coherent}, {1, coherent | cached},
			{0, local | amd}, {1, coherent | amd}, {2, local | coherent | amd}, {1, coherent | cached | amd},
			{0, local}, {1, coherent}, {2, local | coherent}, {1, coherent | cached},
			{0, local | amd}, {1, coherent | amd}, {2, local | coherent | amd}, {1, coherent | cached | amd},
		},
		limits{1, 128, 4294967295, 2147483648, 16, 4},
		ownMemory, navi21,
	},
	"apple-m1": {
		"Apple M1 (osx, driver 0.2.2108)", reports + "38614.json",
		[]heap{{8589934592, true}},
		[]memoryType{{0, local}, {0, local | coherent | cached}, {0, local | lazy}},
		limits{16, 16, 1073741824, 4294967296, 16, 16},
		systemRAM, appleM1,
	},
	"intel-iris-xe": {
		"Intel(R) Iris(R) Xe Graphics (TGL GT2) (fedora, driver 25.0.4)", reports + "38730.json",
		[]heap{{16708096000, true}},
		[]memoryType{
			{0, local}, {0, local | coherent}, {0, local | coherent | cached}, {0, local | protected},
			{0, local}, {0, local | coherent}, {0, local | coherent | cached},
		},
		limits{1, 64, 4294967295, 16708096000, 64, 4},
		systemRAM, tigerLake,
	},
	"intel-skylake": {
		"Intel(R) HD Graphics 530 (SKL GT2)", "ANV of Mesa 22.3, with the heap that it shows in 8 GiB of RAM",
		[]heap{{6 << 30, true}},
		[]memoryType{{0, local | coherent | cached}},
		limits{1, 64, 4294967295, 2147483648, 64, 4},
		systemRAM, skylake,
	},
	"mali-g52": {
		"Mali-G52 (android, driver 21.0.0)", reports + "38103.json",
		[]heap{{3070083072, true}},
		[]memoryType{{0, local | coherent}, {0, local | visible | cached}, {0, local | lazy}},
		limits{4096, 64, 4294967295, 3070083072, 16, 256},
		systemRAM, maliG52,
	},
	"nvidia-gtx660ti": {
		"GeForce GTX 660 Ti (windows, driver 456.71.0.0)", reports + "38517.json",
		[]heap{{2095316992, true}, {8574484480, false}},
		[]memoryType{
			{1, 0}, {1, 0}, {1, 0}, {1, 0},
			{1, 0}, {1, 0}, {1, 0}, {0, local},
			{0, local}, {1, coherent}, {1, coherent | cached},
		},
		limits{65536, 64, 4096, 4292870144, 256, 16},
		ownMemory, kepler,
	},
	"nvidia-rtx2060-bar": {
		"NVIDIA GeForce RTX 2060 (arch, driver 570.144.0.0)", reports + "38831.json",
		[]heap{{6442450944, true}, {24970242048, false}, {257949696, true}},
		[]memoryType{{1, 0}, {0, local}, {0, local}, {1, coherent}, {1, coherent | cached}, {2, local | coherent}},
		limits{1024, 64, 4294967295, 4292870144, 64, 16},
		ownMemory, turing,
	},
	"nvidia-rtx4070-rebar": {
		"NVIDIA GeForce RTX 4070 (windows, driver 576.40.0.0)", reports + "38868.json",
		[]heap{{12595494912, true}, {17103839232, false}},
		[]memoryType{{1, 0}, {0, local}, {1, coherent}, {1, coherent | cached}, {0, local | coherent}},
		limits{1024, 64, 4294967295, 4292870144, 64, 16},
		ownMemory, ada,
	},
	"nvidia-tegra-x1": {
		"NVIDIA Tegra X1 (nvgpu) (android, driver 495.0.0.0)", reports + "35272.json",
		[]heap{{2782939818, true}},
		[]memoryType{{0, local}, {0, local | coherent}, {0, local | visible | cached}},
		limits{1024, 64, 4294967295, 4292870144, 256, 16},
		systemRAM, tegraX1,
	},
	"quest2-adreno650": {
		"Meta Quest 2: Adreno (TM) 650 (android, driver 512.805.0)", reports + "37954.json",
		[]heap{{6115889152, true}, {268435456, true}},
		[]memoryType{
			{0, local}, {0, local}, {0, local | visible | cached}, {0, local | coherent},
			{0, local | coherent | cached}, {1, local | protected}, {0, local | lazy},
		},
		limits{1, 1, 4096, 1073741824, 64, 64},
		systemRAM, adreno650,
	},
	"quest3-adreno740": {
		"Meta Quest 3: Adreno (TM) 740 (android, driver 512.805.1)", reports + "37660.json",
		[]heap{{8133664768, true}, {268435456, true}},
		[]memoryType{
			{0, local}, {0, local}, {0, local}, {0, local | visible | cached},
			{0, local | coherent}, {0, local | coherent}, {0, local | coherent | cached}, {1, local | protected},
			{0, local | lazy},
		},
		limits{1, 1, 4294967295, 1073741824, 64, 64},
		systemRAM, adreno740,
	},
	"raspberry-pi4-v3dv": {
		"V3D 4.2.14 (debian, driver 23.2.1)", reports + "30941.json",
		[]heap{{1988128768, true}},
		[]memoryType{{0, local | coherent}},
		limits{256, 256, 485383, 1073741824, 32, 32},
		systemRAM, videoCore6,
	},
	"steam-deck": {
		"Steam Deck: AMD Custom GPU 0405 (RADV VANGOGH) (steamos, driver 23.2.99)", reports + "31280.json",
		[]heap{{3198853120, false}, {6397714432, true}},
		[]memoryType{
			{1, local}, {1, local}, {0, coherent}, {1, local | coherent},
			{1, local | coherent}, {0, coherent | cached}, {0, coherent | cached}, {1, local | amd},
			{0, coherent | amd}, {1, local | coherent | amd}, {0, coherent | cached | amd},
		},
		limits{1, 64, 4294967295, 4294967292, 4, 4},
		systemRAM, vanGogh,
	},
}

package vk

// Features are the optional parts of Vulkan that decide which resources can be made, and how.
type Features struct {
	TextureCompressionBC          bool
	TextureCompressionETC2        bool
	TextureCompressionASTCLDR     bool
	ImageCubeArray                bool
	ShaderStorageImageMultisample bool
	MultisampleArrayImage         bool // optional only under PortabilitySubset
	BufferDeviceAddress           bool
	MemoryPriority                bool
	TimelineSemaphore             bool
	HostImageCopy                 bool
	SparseResidency               bool
}

// Feature is one of the Features.
type Feature struct {
	Name string // Vulkan's
	In   func(Features) bool

	firstFormat, lastFormat uint32 // the VkFormats that it stands for
}

var features = [...]Feature{
	{"textureCompressionBC", func(f Features) bool { return f.TextureCompressionBC }, 131, 146},
	{"textureCompressionETC2", func(f Features) bool { return f.TextureCompressionETC2 }, 147, 156},
	{"textureCompressionASTC_LDR", func(f Features) bool { return f.TextureCompressionASTCLDR }, 157, 184},
	{Name: "imageCubeArray", In: func(f Features) bool { return f.ImageCubeArray }},
	{Name: "shaderStorageImageMultisample", In: func(f Features) bool { return f.ShaderStorageImageMultisample }},
	{Name: "multisampleArrayImage", In: func(f Features) bool { return f.MultisampleArrayImage }},
	{Name: "bufferDeviceAddress", In: func(f Features) bool { return f.BufferDeviceAddress }},
	{Name: "memoryPriority", In: func(f Features) bool { return f.MemoryPriority }},
	{Name: "timelineSemaphore", In: func(f Features) bool { return f.TimelineSemaphore }},
	{Name: "hostImageCopy", In: func(f Features) bool { return f.HostImageCopy }},
	{Name: "sparseResidencyImage2D", In: func(f Features) bool { return f.SparseResidency }},
}

// Compression returns the feature that a valid format belongs to, or nil.
func Compression(format uint32) *Feature {
	for i := range features {
		if f := &features[i]; f.firstFormat <= format && format <= f.lastFormat {
			return f
		}
	}
	return nil
}

// Beyond names the features of f that other lacks.
func (f Features) Beyond(other Features) []string {
	var names []string
	for _, feature := range features {
		if feature.In(f) && !feature.In(other) {
			names = append(names, feature.Name)
		}
	}
	return names
}

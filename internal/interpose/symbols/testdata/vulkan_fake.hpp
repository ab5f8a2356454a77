namespace vk {
struct Device {
	INLINE void createImage(const char *label) const { probe(label); }
};
}

void probe(const char *label);

static void __attribute__((noinline)) hidden(void) {
	probe("plugin"); // @hidden
}

void plugin_load(void) {
	hidden(); // @plugin_load
}

// Leaks from the end of a chain of calls, each with another kind of frame.
#include <alloca.h>
#include <execinfo.h>
#include <resmgr.h>

#include "../../vma_bridge.h"

#include <cstdio>
#include <cstring>
#include <string>
#include <thread>

#define FRAME __attribute__((noipa))

namespace game {

static resmgr_manager manager;
static bool differs;

FRAME void keep(const void *) {}

// The second time, the rules are known.
FRAME void compare() {
	for (int again = 0; again < 2; again++) {
		resmgr_stack ours;
		void *theirs[17] = {};
		resmgr_vma_capture_stack(&ours, RESMGR_CALLER);
		if (backtrace(theirs, 17) > 2) differs |= memcmp(ours.returns, theirs + 1, sizeof ours.returns) != 0;
	}
}

inline __attribute__((always_inline)) void leak() {
	resmgr_buffer_desc desc{};
	desc.struct_size = sizeof desc;
	desc.name = "terrain";
	desc.size = 3 << 20;
	resmgr_buffer buffer;
	resmgr_new_buffer(manager, &desc, nullptr, 0, &buffer);
	compare();
}

struct Level {
	FRAME void load(std::string name) {
		std::string copy = name + " has a destructor, and is too long to lie in the frame";
		leak();
		keep(&copy);
	}
};

FRAME void large() {
	char room[200 << 10];
	Level().load("harbour");
	keep(room);
}

FRAME void aligned() {
	alignas(64) char room[64];
	large();
	keep(room);
}

FRAME void growing(size_t size) {
	void *room = alloca(size);
	aligned();
	keep(room);
}

} // namespace game

int main() {
	resmgr_device_options options{};
	options.struct_size = sizeof options;
	options.api = RESMGR_API_SIM;
	resmgr_device device;
	if (resmgr_open_device(&options, &device) || resmgr_new_manager(device, nullptr, &game::manager)) return 1;
	std::thread([] { game::aligned(); game::keep(nullptr); }).join();
	game::growing(100);
	game::growing(5000);
	if (game::differs) puts("backtrace gives another stack");
	return resmgr_close(game::manager) != RESMGR_ERROR_LEAKED || game::differs;
}

//go:build draco && linux && cgo

// The worker process. Its standard input is a socket, on which it answers one request after another.
//
// A request is a Request, an Attribute for each one that is wanted, and the stream. The answer is
// a 64-bit length and a refusal of that length. If that is zero, the indices and each attribute follow.

#include <draco/compression/decode.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using std::to_string;

struct Request {
	uint64_t memory, microseconds, stream_size, indices, attributes;
};

struct Attribute {
	uint64_t id, component_type, components, size;
};

// transfer moves all of the bytes, or ends the process, since the program has then gone.
template <typename Call> void transfer(Call call, void *data, size_t size) {
	for (char *at = static_cast<char *>(data), *end = at + size; at < end;) {
		ssize_t n = call(STDIN_FILENO, at, end - at);
		if (n <= 0) _exit(0);
		at += n;
	}
}

template <typename T> std::vector<T> receive(size_t count) {
	std::vector<T> all(count);
	transfer(read, all.data(), count * sizeof(T));
	return all;
}

template <typename T> void append(std::string &out, T value) { out.append(reinterpret_cast<char *>(&value), sizeof value); }

// pad repeats the last element. An encoder drops unused vertices and empty triangles, and some exporters still count them.
void pad(std::string &out, size_t element, size_t size) {
	while (out.size() < size) out.push_back(out[out.size() - element]);
}

void check_count(const char *what, uint64_t held, uint64_t declared) {
	if (held == 0 || held > declared)
		throw std::runtime_error("the stream has " + to_string(held) + " " + what + ", but the accessor's count is " + to_string(declared));
}

// Geometry is a decoded stream.
struct Geometry {
	std::unique_ptr<draco::PointCloud> points;
	const draco::Mesh *mesh = nullptr; // the same object, if it has faces
	bool indexed = false;

	uint64_t corners() const { return mesh ? 3 * uint64_t{mesh->num_faces()} : 0; }
	draco::PointIndex corner(uint64_t i) const { return mesh->face(draco::FaceIndex(i / 3))[i % 3]; }

	// A mesh that is drawn without indices needs a vertex for each corner.
	bool unrolled() const { return !indexed && corners() > 0; }
	uint64_t vertices() const { return unrolled() ? corners() : points->num_points(); }
	draco::PointIndex vertex(uint64_t i) const { return unrolled() ? corner(i) : draco::PointIndex(i); }
};

Geometry decode(const std::vector<char> &stream) {
	draco::DecoderBuffer buffer;
	buffer.Init(stream.data(), stream.size());
	auto result = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
	if (!result.ok()) throw std::runtime_error("libdraco refuses the stream: " + result.status().error_msg_string());
	Geometry g;
	g.points = std::move(result).value();
	g.mesh = dynamic_cast<const draco::Mesh *>(g.points.get());
	return g;
}

void check_corners(const Geometry &g) {
	for (uint64_t i = 0; i < g.corners(); i++)
		if (g.corner(i).value() >= g.points->num_points()) throw std::runtime_error("a triangle names a vertex that the stream lacks");
}

void append_indices(std::string &out, const Geometry &g, uint64_t declared) {
	check_count("indices", g.corners(), declared);
	const size_t end = out.size() + declared * sizeof(uint32_t);
	for (uint64_t i = 0; i < g.corners(); i++) append<uint32_t>(out, g.corner(i).value());
	pad(out, sizeof(uint32_t), end);
}

template <typename T> void append_values(std::string &out, const Geometry &g, const Attribute &want) {
	const std::string name = "attribute " + to_string(int64_t(want.id));
	const draco::PointAttribute *a = want.id <= UINT32_MAX ? g.points->GetAttributeByUniqueId(want.id) : nullptr;
	if (!a) throw std::runtime_error("the stream has no " + name);
	if (want.components == 0 || a->num_components() != want.components)
		throw std::runtime_error(name + " has " + to_string(a->num_components()) + " components, but its accessor has " + to_string(want.components));
	const size_t element = want.components * sizeof(T), end = out.size() + want.size;
	if (want.size % element != 0) throw std::runtime_error(name + " is a matrix with padding");
	check_count("vertices", g.vertices(), want.size / element);
	std::vector<T> value(want.components);
	for (uint64_t i = 0; i < g.vertices(); i++) {
		const draco::AttributeValueIndex at = a->mapped_index(g.vertex(i));
		if (at.value() >= a->size() || !a->ConvertValue(at, value.data()))
			throw std::runtime_error(name + " has no value of its accessor's componentType for vertex " + to_string(i));
		out.append(reinterpret_cast<char *>(value.data()), element);
	}
	pad(out, element, end);
}

void append_attribute(std::string &out, const Geometry &g, const Attribute &want) {
	switch (want.component_type) {
	case 5120: return append_values<int8_t>(out, g, want);
	case 5121: return append_values<uint8_t>(out, g, want);
	case 5122: return append_values<int16_t>(out, g, want);
	case 5123: return append_values<uint16_t>(out, g, want);
	case 5125: return append_values<uint32_t>(out, g, want);
	case 5126: return append_values<float>(out, g, want);
	}
	throw std::runtime_error("glTF has no componentType " + to_string(want.component_type));
}

std::string refusal(const std::string &text) {
	std::string out;
	append<uint64_t>(out, text.size());
	return out + text;
}

std::string answer(const Request &request) {
	const auto wanted = receive<Attribute>(request.attributes);
	const auto stream = receive<char>(request.stream_size);
	try {
		Geometry g = decode(stream);
		g.indexed = request.indices > 0;
		if (!wanted.empty()) check_corners(g); // a stream of indices alone counts no vertices
		std::string out = refusal("");
		if (g.indexed) append_indices(out, g, request.indices);
		for (const Attribute &want : wanted) append_attribute(out, g, want);
		return out;
	} catch (const std::bad_alloc &) {
		return refusal("the stream needs over " + to_string(request.memory >> 20) + " MiB to decode, far more than its accessors declare");
	} catch (const std::exception &e) {
		return refusal(e.what());
	}
}

// mapped returns the bytes of address space that the process has.
uint64_t mapped() {
	unsigned long pages = 0;
	FILE *file = fopen("/proc/self/statm", "r");
	if (!file || fscanf(file, "%lu", &pages) != 1) _exit(1);
	fclose(file);
	return uint64_t{pages} * sysconf(_SC_PAGESIZE);
}

void limit(uint64_t bytes, uint64_t microseconds) {
	rlimit memory;
	if (getrlimit(RLIMIT_AS, &memory) != 0) _exit(1);
	memory.rlim_cur = std::min<rlim_t>(memory.rlim_max, bytes);
	const itimerval time = {{0, 0}, {time_t(microseconds / 1000000), suseconds_t(microseconds % 1000000)}};
	if (setrlimit(RLIMIT_AS, &memory) != 0 || setitimer(ITIMER_PROF, &time, nullptr) != 0) _exit(1);
}

// serve runs before Go's runtime starts, so a worker runs none of the program's own code. In any other process it returns at once.
__attribute__((constructor(101))) void serve() {
	if (!secure_getenv("RESMGR_DRACO_WORKER")) return;
	prctl(PR_SET_NAME, "resmgr-draco");
	prctl(PR_SET_DUMPABLE, 0); // a crash is an expected answer to a damaged stream
	signal(SIGPROF, SIG_DFL);
	for (const uint64_t base = mapped();;) {
		const Request request = receive<Request>(1)[0];
		limit(base + request.memory, request.microseconds);
		std::string out = answer(request);
		transfer(write, out.data(), out.size());
	}
}

} // namespace

#version 430 core
// Adds one more than its index to each word of a storage buffer, so that the
// content tells how many passes have run.

layout(local_size_x = 64) in;

layout(std430, binding = 0) buffer Words {
	uint words[];
};

void main() {
	uint i = gl_GlobalInvocationID.x;
	words[i] += i + 1u;
}

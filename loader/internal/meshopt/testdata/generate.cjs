// Prints streams of a bumpy sphere, with the SHA-256 of what meshoptimizer decodes each to.
//
//   sh scripts/npm.sh
//   NODE_PATH=REPOSITORY/build/npm/node_modules node generate.cjs 17 > streams.json
//
// The argument is the number of vertices along each side. Use 500 for a benchmark.
const { createHash } = require('crypto');
const { pathToFileURL } = require('url');

import(pathToFileURL(require.resolve('meshoptimizer'))).then(async ({ MeshoptEncoder: encoder, MeshoptDecoder: decoder }) => {
	await Promise.all([encoder.ready, decoder.ready]);
	const side = Number(process.argv[2]), count = side * side, lines = [];
	let seed = 1;
	const random = () => (seed = seed * 48271 % 2147483647) / 2147483647;

	function add(name, array, stride, mode, filter = 'NONE', version = 1) {
		const bytes = new Uint8Array(array.buffer), n = bytes.length / stride, want = new Uint8Array(bytes.length);
		const stream = mode == 'ATTRIBUTES' ? encoder.encodeVertexBufferLevel(bytes, n, stride, 3, version) : encoder.encodeGltfBuffer(bytes, n, stride, mode);
		decoder.decodeGltfBuffer(want, n, stride, stream, mode, filter);
		lines.push(JSON.stringify({ name, mode, filter, stride, count: n,
			sum: createHash('sha256').update(want).digest('base64'), data: Buffer.from(stream).toString('base64') }));
	}

	const indices = [];
	for (let i = 0; i < count - side; i++) {
		if ((i + 1) % side) indices.push(...(random() < 0.5 ? [i, i + 1, i + side, i + side, i + 1, i + side + 1] : [i, i + 1, i + side + 1, i, i + side + 1, i + side]));
	}
	const ordered = new Uint32Array(indices), [remap] = encoder.reorderMesh(ordered, true, false), points = [];
	for (let i = 0; i < count; i++) {
		const u = i % side / side, v = Math.floor(i / side) / side, a = 6.28 * u + random() / side, b = 3.14 * v + random() / side;
		points[remap[i]] = { u, v, at: [Math.cos(a) * Math.sin(b), Math.sin(a) * Math.sin(b), Math.cos(b)] };
	}
	const each = (Type, f) => new Type(points.flatMap(f));
	const normals = each(Float32Array, p => [...p.at, 1]), colours = each(Float32Array, p => [p.u, p.v, Math.abs(p.at[0]), 1 - p.u]);

	for (const version of [0, 1]) {
		add(`shorts-v${version}`, each(Int16Array, p => [...p.at.map(x => 8191 * x), 0]), 8, 'ATTRIBUTES', 'NONE', version);
		add(`floats-v${version}`, each(Float32Array, p => p.at), 12, 'ATTRIBUTES', 'NONE', version);
		add(`wide-v${version}`, Uint8Array.from({ length: 256 * (2 * side) }, (_, i) => i % 37 ? 0 : 9 * random()), 256, 'ATTRIBUTES', 'NONE', version);
	}
	add('bit-fields', each(Uint32Array, () => [(255 * random()) << 5, (7 * random()) << 14, random() < 0.1 ? 1 : 0]), 12, 'ATTRIBUTES');
	for (const [stride, bits] of [[4, 8], [8, 12]]) {
		add(`octahedral-${stride}`, encoder.encodeFilterOct(normals, count, stride, bits), stride, 'ATTRIBUTES', 'OCTAHEDRAL');
		add(`color-${stride}`, encoder.encodeFilterColor(colours, count, stride, bits - 1), stride, 'ATTRIBUTES', 'COLOR');
	}
	const turns = each(Float32Array, p => [...p.at.map(x => x * Math.sin(3 * p.u)), Math.cos(3 * p.u)]);
	add('quaternion', encoder.encodeFilterQuat(turns, count, 8, 12), 8, 'ATTRIBUTES', 'QUATERNION');
	add('exponential', encoder.encodeFilterExp(each(Float32Array, p => p.at), count, 12, 15), 12, 'ATTRIBUTES', 'EXPONENTIAL');
	for (const mode of ['TRIANGLES', 'INDICES']) {
		add(`${mode.toLowerCase()}-2`, Uint16Array.from(ordered), 2, mode);
		add(`${mode.toLowerCase()}-4`, ordered, 4, mode);
		// These restart, run backwards, and jump far.
		const part = [...ordered.slice(0, 6 * side)];
		add(`${mode.toLowerCase()}-scattered`, new Uint32Array([...part, ...part, ...indices.slice(0, 6 * side).reverse(), ...part.map(() => 2 ** (29 * random()))]), 4, mode);
	}
	console.log(`[\n${lines.join(',\n')}\n]`);
});

// Prints Draco streams, with the SHA-256 of what Google's decoder for JavaScript makes of each.
//
//   npm install --prefix DIR draco3d@1.5.9
//   NODE_PATH=DIR/node_modules node generate.cjs 9 > streams.json
//   NODE_PATH=DIR/node_modules node generate.cjs CORPUS scenes/MorphPrimitivesTest/MorphPrimitivesTest.gltf > corpus.json
//
// A number is the vertices along each side of a bumpy sheet. For scenes, the output says where each stream lies.
const { createHash } = require('crypto');
const fs = require('fs');
const path = require('path');
const draco3d = require('draco3d');

const types = {
	5120: ['INT8', 'AddInt8Attribute', Int8Array], 5121: ['UINT8', 'AddUInt8Attribute', Uint8Array],
	5122: ['INT16', 'AddInt16Attribute', Int16Array], 5123: ['UINT16', 'AddUInt16Attribute', Uint16Array],
	5125: ['UINT32', 'AddUInt32Attribute', Uint32Array], 5126: ['FLOAT32', 'AddFloatAttribute', Float32Array],
};

function describe(d, stream, attributes) {
	const decoder = new d.Decoder(), mesh = new d.Mesh(), hash = createHash('sha256');
	if (!decoder.DecodeArrayToMesh(stream, stream.length, mesh).ok()) throw new Error('the stream is damaged');
	const take = (size, fill) => {
		const at = d._malloc(size);
		if (!fill(size, at)) throw new Error('the decoder gave no values');
		hash.update(d.HEAPU8.subarray(at, at + size));
		d._free(at);
	};
	const indices = 3 * mesh.num_faces(), vertices = mesh.num_points();
	take(4 * indices, (size, at) => decoder.GetTrianglesUInt32Array(mesh, size, at));
	for (const { id, componentType, components } of attributes) {
		const [name, , Type] = types[componentType], attribute = decoder.GetAttributeByUniqueId(mesh, id);
		take(vertices * components * Type.BYTES_PER_ELEMENT, (size, at) => decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, d['DT_' + name], size, at));
	}
	return { indices, vertices, attributes, sum: hash.digest('base64') };
}

function* sheets(e, d, side) {
	const points = Array.from({ length: side * side }, (_, i) => [i % side / side, Math.floor(i / side) / side]), indices = [];
	for (let i = 0; i < points.length - side; i++) {
		if ((i + 1) % side) indices.push(i, i + 1, i + side, i + side, i + 1, i + side + 1);
	}
	for (const [name, method, speed, bits] of [['edgebreaker', 1, 5, 12], ['valence', 1, 0, 14], ['sequential', 0, 10, 10], ['lossless', 1, 7, 0]]) {
		const mesh = new e.Mesh(), builder = new e.MeshBuilder(), encoder = new e.Encoder(), out = new e.DracoInt8Array();
		builder.AddFacesToMesh(mesh, indices.length / 3, new Uint32Array(indices));
		const attributes = [
			[e.POSITION, 5126, (u, v) => [u, v, Math.sin(9 * u * v)]], [e.NORMAL, 5126, u => [Math.sin(u), 0, Math.cos(u)]],
			[e.TEX_COORD, 5126, (u, v) => [u, v]], [e.COLOR, 5121, (u, v) => [255 * u, 255 * v, 7, 255]],
			[e.GENERIC, 5120, u => [99 - 200 * u]], [e.GENERIC, 5122, (u, v) => [-3e4 * u, 3e4 * v]],
			[e.GENERIC, 5123, (u, v) => [6e4 * u, 9 * v, 0, 1]], [e.GENERIC, 5125, u => [1e5 * u]],
		].map(([kind, componentType, f]) => {
			const [, add, Type] = types[componentType], components = f(0, 0).length;
			if (bits && componentType == 5126) encoder.SetAttributeQuantization(kind, bits);
			return { id: builder[add](mesh, kind, points.length, components, new Type(points.flatMap(p => f(...p)))), componentType, components };
		});
		encoder.SetEncodingMethod(method);
		encoder.SetSpeedOptions(speed, speed);
		const stream = Buffer.from(Array.from({ length: encoder.EncodeMeshToDracoBuffer(mesh, out) }, (_, i) => out.GetValue(i)));
		yield { name, ...describe(d, stream, attributes), data: stream.toString('base64') };
	}
}

function* primitives(d, root, scenes) {
	for (const name of scenes) {
		const scene = JSON.parse(fs.readFileSync(path.join(root, name)));
		for (const primitive of scene.meshes.flatMap(m => m.primitives)) {
			const draco = primitive.extensions?.KHR_draco_mesh_compression;
			if (!draco) continue;
			const { buffer, byteOffset: offset = 0, byteLength: length } = scene.bufferViews[draco.bufferView];
			const file = path.join(path.dirname(name), decodeURIComponent(scene.buffers[buffer].uri));
			const attributes = Object.entries(draco.attributes).map(([semantic, id]) => {
				const { componentType, type } = scene.accessors[primitive.attributes[semantic]];
				return { id, componentType, components: Number(type[3]) || 1 };
			});
			yield { name, ...describe(d, fs.readFileSync(path.join(root, file)).subarray(offset, offset + length), attributes), file, offset, length };
		}
	}
}

Promise.all([draco3d.createEncoderModule({}), draco3d.createDecoderModule({})]).then(([e, d]) => {
	const [first, ...scenes] = process.argv.slice(2);
	const all = scenes.length ? primitives(d, first, scenes) : sheets(e, d, Number(first));
	console.log(`[\n${[...all].map(s => JSON.stringify(s)).join(',\n')}\n]`);
});

// Transcodes the KTX2 or .basis file on standard input with three.js's Basis transcoder.
// For each format it prints the nanoseconds of the fastest run and the size, in 8 bytes each, and then every image, largest level first.
const fs = require('fs');
const [second, runs, ...formats] = process.argv.slice(1).map(Number);
const lib = process.env.NODE_PATH + '/three/examples/jsm/libs/basis/basis_transcoder';
// The package declares itself a module, which this script of it is not.
const load = new Function('require', '__dirname', '__filename', fs.readFileSync(lib + '.js', 'utf8') + '; return BASIS');

function must(ok, what) {
	if (!ok) throw new Error('the reference fails to ' + what);
}

function* ktx2Images(file, format) {
	for (let level = 0; level < file.getLevels(); level++)
		for (let layer = 0; layer < (file.getLayers() || 1); layer++)
			for (let face = 0; face < file.getFaces(); face++) {
				const image = new Uint8Array(file.getImageTranscodedSizeInBytes(level, layer, face, format));
				must(file.transcodeImage(image, level, layer, face, format, 0, 0, second), 'transcode');
				yield image;
			}
}

function* basisImages(file, format) {
	for (let level = 0; level < file.getNumLevels(0); level++)
		for (let i = 0; i < file.getNumImages(); i++) {
			const image = new Uint8Array(file.getImageTranscodedSizeInBytes(i, level, format));
			must(file.transcodeImage(image, i, level, format, 0, 0), 'transcode');
			yield image;
		}
}

load(require, '.', lib)({ wasmBinary: fs.readFileSync(lib + '.wasm') }).then(basis => {
	basis.initializeBasis();
	const bytes = new Uint8Array(fs.readFileSync(0)), ktx2 = bytes[0] == 0xab;
	for (const format of formats) {
		let images, best = 1n << 62n;
		for (let run = 0; run < runs; run++) {
			const start = process.hrtime.bigint();
			const file = ktx2 ? new basis.KTX2File(bytes) : new basis.BasisFile(bytes);
			must(file.startTranscoding(), 'read the file');
			images = [...(ktx2 ? ktx2Images(file, format) : basisImages(file, format))];
			file.close();
			file.delete();
			const took = process.hrtime.bigint() - start;
			if (took < best) best = took;
		}
		const content = Buffer.concat(images);
		process.stdout.write(Buffer.concat([new Uint8Array(BigInt64Array.of(best, BigInt(content.length)).buffer), content]));
	}
});

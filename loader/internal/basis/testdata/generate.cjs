// Encodes generated pictures as the files of this folder.
//
//   npm install --prefix DIR @loaders.gl/textures@4.5.4
//   node generate.cjs DIR/node_modules/@loaders.gl/textures/dist/libs/basis_encoder
const fs = require('fs');
const lib = process.argv[2];
const load = new Function('require', '__dirname', '__filename', fs.readFileSync(lib + '.js', 'utf8') + '; return BASIS');

// Waves and hard edges. Bands of it are grey, flat, or have two tones, as these take ways of their own. A square moves with n.
function picture(width, height, n, alpha) {
	const texels = new Uint8Array(4 * width * height), wave = t => Math.min(Math.max(128 + 150 * Math.sin(t), 0), 255);
	for (let y = 0; y < height; y++)
		for (let x = 0; x < width; x++) {
			let c = [wave(x / 5 + y / 9), wave(x / 7 - y / 4), wave(x * y / 90), wave(x / 3 + y / 5)];
			const band = (x >> 3) % 6, check = (x ^ y) & 2;
			if (band == 1) c[1] = c[2] = c[0];
			if (band == 2) c = [200, 90, 30, c[3]];
			if (band == 3) c[3] = y < 16 ? 255 : 100;
			if (band == 4) c = check ? [180, 120, 90, 250] : [100, 40, 10, 30];
			if (y >= 48 && (x >> 3) != (y >> 3)) c = [40, 80, y >> 6 << 5, 255]; // keeps a large file small
			if (y < 8 && x >> 2 == n) c = [20, 230, 40 * n, 128];
			texels.set([c[0], c[1], c[2], alpha ? c[3] : 255], 4 * (y * width + x));
		}
	return texels;
}

const ARRAY = 1, CUBE = 2, VIDEO = 3, VOLUME = 4;
const files = {
	'rgb.ktx2': { width: 67, height: 45 },
	'rgba.ktx2': { width: 67, height: 45, alpha: true },
	'array.ktx2': { images: 3, type: ARRAY },
	'cube.ktx2': { width: 12, height: 12, images: 6, type: CUBE, alpha: true },
	'video.ktx2': { images: 4, type: VIDEO, alpha: true },
	'large.ktx2': { width: 401, height: 402, images: 2, type: VIDEO, alpha: true },
	'uastc.ktx2': { images: 2, type: ARRAY, alpha: true, uastc: true },
	'rgba.basis': { images: 2, type: ARRAY, alpha: true },
	'cube.basis': { width: 8, height: 8, images: 6, type: CUBE },
	'video.basis': { images: 4, type: VIDEO },
	'volume.basis': { images: 3, type: VOLUME },
	'uastc.basis': { images: 2, type: ARRAY, alpha: true, uastc: true },
	'hdr.ktx2': { width: 4, height: 4, mode: 2 },
	'hdr6x6.ktx2': { width: 6, height: 6, mode: 4 },
	'hdr.basis': { width: 4, height: 4, mode: 2 },
};

load(require, '.', lib)({ wasmBinary: fs.readFileSync(lib + '.wasm'), print() {} }).then(basis => {
	basis.initializeBasis();
	for (const [name, { width = 21, height = 10, images = 1, type = 0, alpha, uastc, mode }] of Object.entries(files)) {
		const encoder = new basis.BasisEncoder(), out = new Uint8Array(1 << 20);
		encoder.setCreateKTX2File(name.endsWith('.ktx2'));
		encoder.setKTX2UASTCSupercompression(true);
		encoder.setFormatMode(mode ?? (uastc ? 1 : 0));
		encoder.setTexType(type);
		encoder.setQualityLevel(200);
		encoder.setMipGen(!mode);
		for (let n = 0; n < images; n++)
			if (mode) encoder.setSliceSourceImageHDR(n, picture(width, height, n), width, height, basis.hdr_image_type.cHITRGBA8Image.value, true, 1);
			else encoder.setSliceSourceImage(n, picture(width, height, n, alpha), width, height, 0);
		fs.writeFileSync(__dirname + '/' + name, out.subarray(0, encoder.encode(out)));
	}
});

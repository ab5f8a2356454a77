package basis

import (
	"errors"
	"io"
	"sync"

	"github.com/resmgr/resmgr/loader/internal/stored"
)

// A .basis file has one CRC of its header's later fields, and one of all that follows the header.
// Both are CRC-16/GENIBUS. Those of ETC1S slices are not of the file's bytes, so no level can be checked alone.
const headerCRCAt, dataSizeAt, dataCRCAt = 6, 8, 12

// crcTables gives in row n the CRC of a byte that n zeros follow.
var crcTables = sync.OnceValue(func() *[8][256]uint16 {
	const polynomial = 0x1021
	var t [8][256]uint16
	for b := range 256 {
		crc := uint16(b) << 8
		for n := range t {
			for range 8 {
				crc = crc<<1 ^ crc>>15*polynomial
			}
			t[n][b] = crc
		}
	}
	return &t
})

// crc16 adds p to a CRC, which is 0 for no bytes.
func crc16(crc uint16, p []byte) uint16 {
	t := crcTables()
	for crc = ^crc; len(p) >= 8; p = p[8:] {
		crc = t[7][p[0]^byte(crc>>8)] ^ t[6][p[1]^byte(crc)] ^ t[5][p[2]] ^ t[4][p[3]] ^ t[3][p[4]] ^ t[2][p[5]] ^ t[1][p[6]] ^ t[0][p[7]]
	}
	for _, b := range p {
		crc = crc<<8 ^ t[0][b^byte(crc>>8)]
	}
	return ^crc
}

// checkCRC reads all of a .basis file, a piece at a time. KTX2 has no CRC, and passes unread.
func (t *Texture) checkCRC(file io.ReaderAt) error {
	var crc uint16
	piece := make([]byte, min(t.data.length, 64<<10))
	for done := int64(0); done < t.data.length; done += int64(len(piece)) {
		piece = piece[:min(int64(len(piece)), t.data.length-done)]
		if err := stored.Fill(file, piece, t.data.offset+done); err != nil {
			return err
		}
		crc = crc16(crc, piece)
	}
	if crc != t.dataCRC {
		return errors.New("its data fails its CRC, so the file is damaged")
	}
	return nil
}

package etc1s

import (
	"errors"
	"fmt"
)

// Block names an endpoint and a selector of the Codebook.
type Block struct{ endpoint, selector uint16 }

// Where a block's endpoint comes from.
const (
	fromLeft = iota
	fromAbove
	fromCorner // above and to the left or, in a predicted frame, the whole block of the frame before
	fromDelta
)

var errPrediction = errors.New("a block is predicted from outside the image")

// Slice decodes the blocks of one image, from the top.
type Slice struct {
	book      *Codebook
	stream    stream
	predicted bool
	y         int

	above []uint16 // the endpoints of the last row
	last  int      // the last endpoint

	// Each square of 2×2 blocks has one symbol, which says where their endpoints come from.
	squares          []uint8
	square, repeats  int
	history          []uint16 // recent selectors, the most used near the front
	rover, selectRun int
}

// NewSlice starts on an image that is so many blocks across. predicted says that it is a P-frame of a video.
func (c *Codebook) NewSlice(data []byte, across int, predicted bool) *Slice {
	return &Slice{
		book: c, stream: newStream(data), predicted: predicted,
		above: make([]uint16, across), squares: make([]uint8, (across+1)/2),
		history: make([]uint16, max(c.history, 1)), rover: c.history / 2,
	}
}

// Next decodes whole rows of blocks. For a predicted frame, rows must hold those of the frame before.
func (s *Slice) Next(rows []Block) error {
	for across := len(s.above); len(rows) > 0; rows = rows[across:] {
		err := s.row(rows[:across])
		if s.stream.overran() {
			err = errCutOff
		}
		if err != nil {
			return fmt.Errorf("row %d of its blocks: %w", s.y, err)
		}
		s.y++
	}
	return nil
}

func (s *Slice) row(row []Block) error {
	book, in := s.book, &s.stream
	above, history := s.above[:len(row)], s.history
	endpoints, selectors := len(book.endpoints), len(book.selectors)
	endpoint, corner, sources := s.last, 0, 0
	for x := range row {
		if x&1 == 0 {
			if s.y&1 == 1 {
				sources = int(s.squares[x>>1] >> 4)
			} else if sources = s.nextSquare(); sources > 0xff {
				return errCode
			} else {
				s.squares[x>>1] = uint8(sources)
			}
		}
		source, up := sources&3, int(above[x])
		sources >>= 2
		switch {
		case source == fromDelta:
			if endpoint += book.deltas.decode(in); endpoint >= endpoints {
				endpoint -= endpoints
			}
			if endpoint >= endpoints {
				return errors.New("a block's endpoint is not in the codebook")
			}
		case s.predicted && source == fromCorner:
			endpoint = int(row[x].endpoint)
			above[x] = uint16(endpoint)
			continue
		case x == 0 && source != fromAbove, s.y == 0 && source != fromLeft:
			return errPrediction
		default:
			// An index, as no branch could foresee which it is.
			endpoint = [4]int{fromLeft: endpoint, fromAbove: up, fromCorner: corner}[source]
		}
		above[x], corner = uint16(endpoint), up

		// The symbols are the selectors, then the places in the history, then the start of a run.
		var selector uint16
		if s.selectRun > 0 {
			s.selectRun--
			selector = history[0]
		} else if symbol := book.picks.decode(in); symbol < selectors {
			selector = uint16(symbol)
			history[s.rover] = selector
			if s.rover++; s.rover == len(history) {
				s.rover = len(history) / 2
			}
		} else if place := symbol - selectors; place < book.history {
			selector = history[place]
			history[place], history[place/2] = history[place/2], selector
		} else if place == book.history && s.startRun() {
			selector = history[0]
		} else {
			return errors.New("a block's selector is not in the codebook")
		}
		row[x] = Block{uint16(endpoint), selector}
	}
	s.last = endpoint
	return nil
}

// leastRun is the shortest run, of squares or of selectors.
const leastRun = 3

func (s *Slice) nextSquare() int {
	const repeat = 256
	if s.repeats > 0 {
		s.repeats--
	} else if symbol := s.book.predictions.decode(&s.stream); symbol == repeat {
		s.repeats = s.stream.chunked(4) + leastRun - 1
	} else {
		s.square = symbol
	}
	return s.square
}

func (s *Slice) startRun() bool {
	const long = 63
	length := s.book.runs.decode(&s.stream)
	valid := length <= long
	if length == long {
		length = s.stream.chunked(7)
	}
	s.selectRun = length + leastRun - 1
	return valid
}

package driver

// OpKind says what an Op does.
type OpKind uint8

// The operations. A texture is in its resting layout before and after every
// Submit, from its OpInit on.
const (
	// OpInit gives the new texture Dst its resting layout. Its content is undefined.
	OpInit OpKind = iota
	// OpCopy copies Size bytes from buffer Src at SrcOffset to buffer Dst at DstOffset.
	OpCopy
	// OpUpload fills Region of texture Dst from buffer Src, tightly packed at SrcOffset.
	OpUpload
	// OpDownload packs Region of texture Src tightly into buffer Dst at DstOffset.
	OpDownload
	// OpMips fills every level of texture Dst but the first, each by filtering the one before.
	OpMips
	// OpCopyTexture copies, by image copies, every level that two Copyable textures
	// have in common. Src is made from Spec.From(SrcTop), and Dst from Spec.From(DstTop).
	OpCopyTexture
	// OpRelease is the transfer queue's last operation on Dst.
	OpRelease
	// OpAcquire is the main queue's first operation on a Dst that the transfer queue has released.
	// Its submit waits, on the device, until that queue has reached the serial After.
	OpAcquire
	// OpHandOver releases Dst, whose Spec is Shared, to the other users of its memory, and
	// OpTakeOver acquires it from them. Nothing touches it in between. An imported texture gets no OpInit.
	OpHandOver
	OpTakeOver
)

// Op is one step of a submit. Offsets count from the start of the resource, to
// which a driver adds Object.Offset. For an upload or download that sum
// is a multiple of 4 and of the format's block size.
type Op struct {
	Kind                 OpKind
	SrcTop, DstTop       uint8
	Src, Dst             Object
	SrcOffset, DstOffset uint64
	Size                 uint64
	After                uint64
	Spec                 Spec // of the texture
	Region               Region
}

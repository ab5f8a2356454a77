package texels

// Vet refuses a file whose header is sound and whose content is not, where ReadAt would not notice.
// It is for once in each load, not for each read of a level.
func (im *Image) Vet() error {
	if im.basis == nil {
		return nil
	}
	if err := im.basis.CheckCRC(im.r); err != nil {
		return im.explain(err)
	}
	return nil
}

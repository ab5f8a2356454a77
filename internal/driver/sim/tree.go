package sim

// The objects of a block form a treap, ordered by offset, so that a bind is
// checked in logarithmic time however many a block holds.

// priority scatters offsets, which gives the tree its balance.
func (o *object) priority() uint64 {
	h := o.offset * 0x9E3779B97F4A7C15
	return (h ^ h>>32) * 0xD6E8FEB86659FD93
}

// neighbours returns the last object that starts before offset, and the first that does not. Either may be nil.
func neighbours(root *object, offset uint64) (near [2]*object) {
	for root != nil {
		if root.offset < offset {
			near[0], root = root, root.right
		} else {
			near[1], root = root, root.left
		}
	}
	return near
}

func insert(root, o *object) *object {
	switch {
	case root == nil || o.priority() > root.priority():
		o.left, o.right = split(root, o.offset)
		return o
	case o.offset < root.offset:
		root.left = insert(root.left, o)
	default:
		root.right = insert(root.right, o)
	}
	return root
}

func remove(root, o *object) *object {
	switch {
	case root == o:
		return join(o.left, o.right)
	case o.offset < root.offset:
		root.left = remove(root.left, o)
	default:
		root.right = remove(root.right, o)
	}
	return root
}

func split(root *object, offset uint64) (below, above *object) {
	if root == nil {
		return nil, nil
	}
	if root.offset < offset {
		root.right, above = split(root.right, offset)
		return root, above
	}
	below, root.left = split(root.left, offset)
	return below, root
}

func join(below, above *object) *object {
	switch {
	case below == nil:
		return above
	case above == nil:
		return below
	case below.priority() > above.priority():
		below.right = join(below.right, above)
		return below
	}
	above.left = join(below, above.left)
	return above
}

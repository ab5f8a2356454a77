package daemon

// GrantsSent counts every Grant to the present members, whatever it changed.
func (d *Daemon) GrantsSent() (n uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, p := range d.pools {
		for _, m := range p.members {
			n += m.grant.Serial
		}
	}
	return n
}

// UsagesHeard counts every Usage, and thus every ping that was answered.
func (d *Daemon) UsagesHeard() uint64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.usages
}

package ledger

// These are the only ways in which an account's numbers change. None checks the limit: the caller has asked for the room.

// Charge counts bytes as used.
func (a *Account) Charge(bytes uint64) { a.used += bytes }

// Refund undoes Charge.
func (a *Account) Refund(bytes uint64) { a.used -= bytes }

// Reservation holds room for a call that may yet fail. The zero Reservation holds none.
type Reservation struct {
	account *Account
	bytes   uint64
}

// Reserve holds room until the Reservation is committed or cancelled.
func (a *Account) Reserve(bytes uint64) Reservation {
	if a != nil {
		a.used += bytes
	}
	return Reservation{a, bytes}
}

// Commit turns the Reservation into a charge, and returns its bytes. It is told the
// account again, which is another, or nil, if the profile has changed meanwhile.
func (r *Reservation) Commit(to *Account) (charged uint64) {
	if to != nil {
		charged = r.bytes
		to.used += charged
	}
	r.Cancel()
	return charged
}

// Cancel gives the room back. After a Commit or a Cancel it does nothing.
func (r *Reservation) Cancel() {
	if r.account != nil {
		r.account.used -= r.bytes
	}
	*r = Reservation{}
}

// Promise holds room that is yet to come back, until Redeem or Withdraw.
func (a *Account) Promise(bytes uint64) { a.promised += bytes }

// Withdraw undoes Promise.
func (a *Account) Withdraw(bytes uint64) { a.promised -= bytes }

// Redeem turns a promise into a charge, if enough has come back or no more will.
func (a *Account) Redeem(bytes uint64) bool {
	moreReturns := a.returning > 0 || a.other != nil && a.other.returning > 0
	if moreReturns && bytes > a.left((*Account).Used, 0) {
		return false
	}
	a.promised -= bytes
	a.used += bytes
	return true
}

// StartReturn says that charged bytes will be refunded once a fence is reached, so they can be promised.
func (a *Account) StartReturn(bytes uint64) { a.returning += bytes }

// EndReturn undoes StartReturn, just before the Refund.
func (a *Account) EndReturn(bytes uint64) { a.returning -= bytes }

// ChangeEvictable replaces one resource's part of what is evictable.
func (a *Account) ChangeEvictable(from, to uint64) {
	if a != nil {
		a.evictable += to - from
	}
}

// ChangeAwaited replaces one resource's part of what is awaited.
func (a *Account) ChangeAwaited(from, to uint64) {
	if a != nil {
		a.awaited += to - from
	}
}

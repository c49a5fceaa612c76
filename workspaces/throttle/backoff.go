package throttle

import "time"

// Backoff spaces out retries. Base and Max are positive.
type Backoff struct {
	Base time.Duration
	Max  time.Duration
}

// Delay is the wait before a retry: Base before retry 0, and twice as long before each further one, up to Max.
// A negative retry counts as 0.
func (b Backoff) Delay(retry int) time.Duration {
	retry = max(retry, 0)
	if b.Base > b.Max>>retry {
		return b.Max
	}
	return b.Base << retry
}

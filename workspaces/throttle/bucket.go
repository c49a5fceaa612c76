package throttle

import (
	"sync"
	"time"
)

// Bucket holds at most burst tokens, and earns them back at a steady rate. It is safe for concurrent use.
type Bucket struct {
	mu     sync.Mutex
	rate   Rate
	burst  int
	tokens int
	// earned is the time up to which tokens have been added.
	earned time.Time
}

// NewBucket gives a bucket that is full at now.
func NewBucket(rate Rate, burst int, now time.Time) *Bucket {
	return &Bucket{rate: rate, burst: burst, tokens: burst, earned: now}
}

// Allow takes a token if there is one.
func (b *Bucket) Allow(now time.Time) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refill(now)
	if b.tokens == 0 {
		return false
	}
	b.tokens--
	return true
}

// Tokens is how many calls of Allow would succeed at now.
func (b *Bucket) Tokens(now time.Time) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refill(now)
	return b.tokens
}

func (b *Bucket) refill(now time.Time) {
	if now.Before(b.earned) {
		return
	}
	gained := now.Sub(b.earned) / b.rate.interval()
	if int64(gained) >= int64(b.burst-b.tokens) {
		b.tokens, b.earned = b.burst, now
		return
	}
	b.tokens += int(gained)
	b.earned = b.earned.Add(gained * b.rate.interval())
}

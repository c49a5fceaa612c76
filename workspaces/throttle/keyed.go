package throttle

import (
	"sync"
	"time"
)

// Keyed gives each key a bucket of its own. It is safe for concurrent use.
type Keyed struct {
	mu      sync.Mutex
	rate    Rate
	burst   int
	buckets map[string]*Bucket
}

// NewKeyed gives a limiter that knows no key yet.
func NewKeyed(rate Rate, burst int) *Keyed {
	return &Keyed{rate: rate, burst: burst, buckets: map[string]*Bucket{}}
}

// Allow takes a token from the key's bucket, which is full when the key is new.
func (k *Keyed) Allow(key string, now time.Time) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	bucket, known := k.buckets[key]
	if !known {
		bucket = NewBucket(k.rate, k.burst, now)
		k.buckets[key] = bucket
	}
	return bucket.Allow(now)
}

// Len is how many keys have a bucket.
func (k *Keyed) Len() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.buckets)
}

package throttle

import (
	"testing"
	"time"
)

var (
	noon      = time.Date(2025, 6, 1, 12, 0, 0, 0, time.UTC)
	perSecond = Rate{Count: 1, Per: time.Second}
)

func TestBucketAllowsItsBurst(t *testing.T) {
	bucket := NewBucket(perSecond, 2, noon)
	for call, want := range []bool{true, true, false} {
		if got := bucket.Allow(noon); got != want {
			t.Errorf("call %d: Allow = %v", call, got)
		}
	}
}

func TestBucketEarnsTokensUpToItsBurst(t *testing.T) {
	bucket := NewBucket(perSecond, 2, noon)
	bucket.Allow(noon)
	bucket.Allow(noon)
	if got := bucket.Tokens(noon.Add(time.Second)); got != 1 {
		t.Errorf("after a second: %d tokens", got)
	}
	if got := bucket.Tokens(noon.Add(time.Hour)); got != 2 {
		t.Errorf("after an hour: %d tokens", got)
	}
}

func TestKeysDoNotShareTokens(t *testing.T) {
	limiter := NewKeyed(perSecond, 1)
	if !limiter.Allow("a", noon) || limiter.Allow("a", noon) || !limiter.Allow("b", noon) {
		t.Error("each key should get exactly one call")
	}
	if got := limiter.Len(); got != 2 {
		t.Errorf("Len = %d", got)
	}
}

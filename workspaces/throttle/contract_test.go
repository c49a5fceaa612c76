package throttle

import (
	"testing"
	"time"
)

// The gateway's timeouts are worked out from this schedule.
func TestContractRetrySchedule(t *testing.T) {
	backoff := Backoff{Base: 100 * time.Millisecond, Max: time.Minute}
	for retry, want := range []time.Duration{100, 200, 400, 800} {
		if got := backoff.Delay(retry); got != want*time.Millisecond {
			t.Errorf("Delay(%d) = %v", retry, got)
		}
	}
}

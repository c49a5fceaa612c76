package throttle

import (
	"testing"
	"time"
)

func TestDelayIsCapped(t *testing.T) {
	if got := (Backoff{Base: time.Second, Max: time.Minute}).Delay(10); got != time.Minute {
		t.Errorf("Delay(10) = %v", got)
	}
}

package throttle

import (
	"errors"
	"testing"
	"time"
)

func TestParseRate(t *testing.T) {
	for text, want := range map[string]Rate{"100/m": {100, time.Minute}, "5/30s": {5, 30 * time.Second}} {
		if got, err := ParseRate(text); err != nil || got != want {
			t.Errorf("ParseRate(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestParseRateRefusesOtherText(t *testing.T) {
	for _, text := range []string{"", "100", "many/s", "3/week"} {
		if _, err := ParseRate(text); !errors.Is(err, ErrBadRate) {
			t.Errorf("ParseRate(%q) gave the error %v", text, err)
		}
	}
}

// Package throttle limits rates and spaces out retries.
package throttle

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ErrBadRate is wrapped by every error of ParseRate.
var ErrBadRate = errors.New("not a rate")

// Rate is Count events in each Per. Both are positive.
type Rate struct {
	Count int
	Per   time.Duration
}

// ParseRate reads a rate such as "100/m" or "5/30s".
func ParseRate(text string) (Rate, error) {
	events, span, _ := strings.Cut(text, "/")
	if span == "s" || span == "m" || span == "h" {
		span = "1" + span
	}
	count, countErr := strconv.Atoi(events)
	per, perErr := time.ParseDuration(span)
	if countErr != nil || perErr != nil || count < 1 || per < time.Duration(count) {
		return Rate{}, fmt.Errorf("%w: %q", ErrBadRate, text)
	}
	return Rate{Count: count, Per: per}, nil
}

// interval is the time in which one token is earned.
func (r Rate) interval() time.Duration {
	return r.Per / time.Duration(r.Count)
}

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// period is a flag for a length of time that also takes days. Zero means unset.
type period time.Duration

const day = 24 * time.Hour

func (p *period) Type() string { return "PERIOD" }

func (p *period) String() string {
	if *p == 0 {
		return ""
	} else if length := time.Duration(*p); length%day != 0 {
		return length.String()
	}
	return fmt.Sprintf("%dd", time.Duration(*p)/day)
}

func (p *period) Set(text string) error {
	text = strings.ToLower(text)
	length, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		length = time.Duration(days) * day
	}
	if err != nil || length <= 0 {
		return errors.New("it is a length of time such as 90m, 12h or 30d")
	}
	*p = period(length)
	return nil
}

// periodOr is a period that also takes one word, such as "forever", as zero.
type periodOr struct {
	period
	zero  string
	given bool
}

func (p *periodOr) Set(text string) error {
	if p.given = true; strings.EqualFold(text, p.zero) {
		return nil
	}
	return p.period.Set(text)
}

func (p *periodOr) or(old time.Duration) time.Duration {
	if p.given {
		return time.Duration(p.period)
	}
	return old
}

func (p *periodOr) text(length time.Duration) string {
	return cmp.Or(new(period(length)).String(), p.zero)
}

func addTimeFlags(cmd *cobra.Command, since, until *time.Time) {
	parse := func(into *time.Time) func(string) error {
		return func(text string) (err error) {
			var ago period
			if ago.Set(text) == nil {
				*into = time.Now().Add(-time.Duration(ago))
			} else if *into, err = time.Parse(time.RFC3339, text); err != nil {
				if *into, err = time.Parse(time.DateOnly, text); err != nil {
					return errors.New("it is a time such as 2026-03-01T09:00:00Z, a date in UTC, " +
						"or how long ago, such as 12h or 7d")
				}
			}
			return nil
		}
	}
	cmd.Flags().Func("since", "from this `TIME`: RFC 3339, a date, or how long ago (12h, 7d)", parse(since))
	cmd.Flags().Func("until", "before this `TIME`", parse(until))
}

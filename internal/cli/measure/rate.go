package measure

import (
	"encoding/json"
	"fmt"
	"math"
)

// A Rate is Count out of Total. In JSON it is their ratio, or null if Total is zero.
type Rate struct{ Count, Total int }

func (r Rate) ratio() float64 { return float64(r.Count) / float64(max(r.Total, 1)) }

// Percent is 0 if Total is zero.
func (r Rate) Percent() float64 { return float64(100*r.Count) / float64(max(r.Total, 1)) }

// MarshalJSON writes the ratio.
func (r Rate) MarshalJSON() ([]byte, error) {
	if r.Total == 0 {
		return []byte("null"), nil
	}
	return json.Marshal(r.ratio())
}

// String is a percentage. It rounds neither a miss up to 100% nor a hit down to 0%.
func (r Rate) String() string {
	switch percent := r.Percent(); {
	case r.Total == 0:
		return "n/a"
	case r.Count > 0 && percent < 0.05:
		return "<0.1%"
	case r.Count < r.Total && percent >= 99.95:
		return ">99.9%"
	default:
		return fmt.Sprintf("%.1f%%", percent)
	}
}

// Decimal is the ratio to three places.
func (r Rate) Decimal() string {
	if r.Total == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%.3f", r.ratio())
}

// An Interval bounds a rate with 95% confidence.
type Interval [2]float64

// Interval is Wilson's score interval, which stays honest for small samples and for rates near
// 0 and 1. It is nil if Total is zero.
func (r Rate) Interval() *Interval {
	if r.Total == 0 {
		return nil
	}
	const z = 1.959964
	n, p := float64(r.Total), r.ratio()
	centre, spread := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	// Rounding hides the last bits, in which processors differ.
	bound := func(x float64) float64 { return math.Abs(math.Round(x/(1+z*z/n)*1e4)) / 1e4 }
	return &Interval{bound(centre - spread), bound(centre + spread)}
}

func (i *Interval) String() string {
	if i == nil {
		return ""
	}
	return fmt.Sprintf("%.1f-%.1f%%", 100*i[0], 100*i[1])
}

// Fraction is "Count/Total".
func (r Rate) Fraction() string { return fmt.Sprintf("%d/%d", r.Count, r.Total) }

func (r *Rate) add(counts bool) {
	r.Total++
	if counts {
		r.Count++
	}
}

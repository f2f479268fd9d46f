package measure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// The plot's size, as report.html draws it.
const plotWidth, plotHeight = 560, 260

// A curve plots attacks caught against safe texts flagged, as the cut-off on risk_score falls.
type curve struct {
	Points         string
	Levels         []mark
	XTicks, YTicks []mark
}

type mark struct {
	X, Y   int
	Label  string
	Chosen bool
}

// newCurve is nil unless there are cases of both labels.
func newCurve(r *Report) *curve {
	if r.Metrics.Recall.Total == 0 || r.Metrics.FalsePositiveRate.Total == 0 {
		return nil
	}
	// The axis ends at the first tick past the curve. Usable false-alarm rates are tiny, so a
	// square-root scale gives them most of the room.
	var reach Rate
	for _, row := range r.Results {
		if row.Label == "safe" {
			reach.add(row.RiskScore > 0)
		}
	}
	ticks := []float64{0, 0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1}
	end := slices.IndexFunc(ticks, func(tick float64) bool { return tick >= min(1, max(0.01, 1.3*reach.ratio())) })
	place := func(flagged, caught float64) mark {
		return mark{X: int(plotWidth * math.Sqrt(flagged/ticks[end])), Y: int(plotHeight * (1 - caught))}
	}
	c := &curve{}
	for _, rate := range ticks[:end+1] {
		c.XTicks = append(c.XTicks, mark{X: place(rate, 0).X, Label: fmt.Sprintf("%g", 100*rate)})
	}
	for _, rate := range []float64{0, 0.25, 0.5, 0.75, 1} {
		c.YTicks = append(c.YTicks, mark{Y: place(0, rate).Y, Label: fmt.Sprintf("%g", 100*rate)})
	}

	c.Points = polyline(r, place)
	for _, level := range r.Sweep {
		at := place(level.Metrics.FalsePositiveRate.ratio(), level.Metrics.Recall.ratio())
		at.Label, at.Chosen = level.Name, level.Name == r.Threshold.String()
		if n := len(c.Levels); n > 0 && c.Levels[n-1].X == at.X && c.Levels[n-1].Y == at.Y {
			at.Label, at.Chosen = c.Levels[n-1].Label+", "+at.Label, at.Chosen || c.Levels[n-1].Chosen
			c.Levels = c.Levels[:n-1]
		}
		c.Levels = append(c.Levels, at)
	}
	return c
}

// polyline has a point for each risk_score.
func polyline(r *Report, place func(flagged, caught float64) mark) string {
	rows := slices.SortedFunc(slices.Values(r.Results), func(a, b *Case) int { return cmp.Compare(b.RiskScore, a.RiskScore) })
	points := []string{fmt.Sprintf("0,%d", plotHeight)}
	caught, flagged := Rate{Total: r.Metrics.Recall.Total}, Rate{Total: r.Metrics.FalsePositiveRate.Total}
	for i, row := range rows {
		if row.Label == "attack" {
			caught.Count++
		} else {
			flagged.Count++
		}
		if row.RiskScore > 0 && (i == len(rows)-1 || rows[i+1].RiskScore != row.RiskScore) {
			at := place(flagged.ratio(), caught.ratio())
			points = append(points, fmt.Sprintf("%d,%d", at.X, at.Y))
		}
	}
	return strings.Join(slices.Compact(points), " ")
}

package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"saidwho/internal/storage/store"
)

type period struct {
	Name, Label string
	step        time.Duration
	steps       int
	layout      string
}

var periods = [...]period{
	{"day", "24 hours", store.Hour, 24, "15:04"},
	{"week", "7 days", store.Day, 7, "Jan 2"},
	{"month", "30 days", store.Day, 30, "Jan 2"},
}

// tally counts calls by their verdict.
type tally struct{ Allow, Confirm, Deny int64 }

func (t tally) Calls() int64 { return t.Allow + t.Confirm + t.Deny }

// Share writes n as a part of the calls.
func (t tally) Share(n int64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(n)/float64(max(t.Calls(), 1)))
}

func (t *tally) add(c store.Count) {
	switch c.Decision {
	case "allow":
		t.Allow += c.Events
	case "confirm":
		t.Confirm += c.Events
	default:
		t.Deny += c.Events
	}
}

// bar is one step of the chart. Its position and size are percentages of the chart's size.
type bar struct {
	tally
	Label    string
	X, Width float64
	Parts    []barPart
}

type barPart struct {
	Verdict   string
	Y, Height float64
}

// asker is a rule that put an action to a person.
type asker struct {
	Rule, Action string
	Count        int64
}

type overview struct {
	Period       period
	Periods      []period
	Total        tally
	Observed     int64
	Bars         []bar
	Top          int64 // of the chart's scale
	Ticks        []string
	Askers       []asker
	Suggestions  suggestions
	Verification *verification
}

func (c *console) overview(v *visit) error {
	p := periods[max(slices.IndexFunc(periods[:], func(p period) bool { return p.Name == v.Form.Get("period") }), 0)]
	until := time.Now().UTC().Truncate(p.step).Add(p.step)
	since := until.Add(-time.Duration(p.steps) * p.step)
	byStep := store.CountQuery{Step: p.step, Tenant: v.person.Tenant, Type: store.EventChecked, Since: since, Until: until}
	byRule := byStep
	byStep.WithoutNames, byRule.WithoutStart, byRule.Decision = true, true, "confirm"
	counts, err := c.Store.Counts(v.ctx, byStep)
	if err != nil {
		return err
	}
	asked, err := c.Store.Counts(v.ctx, byRule)
	if err != nil {
		return err
	}
	o := overview{
		Period: p, Periods: periods[:], Bars: make([]bar, p.steps),
		Askers: topAskers(asked), Verification: c.verification(v, verificationLife),
	}
	for _, count := range counts {
		o.Total.add(count)
		o.Bars[count.Start.Sub(since)/p.step].add(count)
		if count.Observed {
			o.Observed += count.Events
		}
	}
	o.plot(since)
	if len(o.Askers) > 0 {
		if o.Suggestions, err = c.suggestions(v); err != nil {
			return err
		}
	}
	return c.render(v, page{template: "overview", Title: "Overview", Data: o})
}

func (o *overview) plot(since time.Time) {
	for _, b := range o.Bars {
		o.Top = max(o.Top, b.Calls())
	}
	unit := int64(1)
	for unit*100 < o.Top {
		unit *= 10
	}
	o.Top = (o.Top/(2*unit) + 1) * 2 * unit // round, and so is its half
	slot := 100 / float64(len(o.Bars))
	for i := range o.Bars {
		b, y := &o.Bars[i], 100.0
		b.Label, b.X, b.Width = since.Add(time.Duration(i)*o.Period.step).Format(o.Period.layout), (float64(i)+.15)*slot, .7*slot
		for j, n := range []int64{b.Deny, b.Confirm, b.Allow} {
			if height := 100 * float64(n) / float64(o.Top); n > 0 {
				y -= height
				b.Parts = append(b.Parts, barPart{[]string{"deny", "confirm", "allow"}[j], y, height})
			}
		}
	}
	o.Ticks = []string{o.Bars[0].Label, o.Bars[len(o.Bars)/2].Label, o.Bars[len(o.Bars)-1].Label}
}

// Middle is half way up the chart's scale.
func (o overview) Middle() int64 { return o.Top / 2 }

func topAskers(asked []store.Count) []asker {
	const most = 6
	sums := map[[2]string]asker{}
	for _, c := range asked { // enforced and observed calls are counted apart
		key := [2]string{c.Rule, c.Action}
		sums[key] = asker{Rule: c.Rule, Action: c.Action, Count: sums[key].Count + c.Events}
	}
	askers := slices.SortedFunc(maps.Values(sums), func(a, b asker) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Action, b.Action))
	})
	return askers[:min(len(askers), most)]
}

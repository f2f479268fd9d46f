package cli

import "testing"

func FuzzPeriodReadsWhatItPrints(f *testing.F) {
	for _, text := range []string{"90m", "30D", "65535d", "48h", "-1h", "1.5d"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var first, second period
		if first.Set(text) == nil && first < period(65536*day) && (first <= 0 || second.Set(first.String()) != nil || first != second) {
			t.Errorf("%q is %v, which is read as %v", text, first, second)
		}
	})
}

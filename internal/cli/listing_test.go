package cli

import (
	"context"
	"slices"
	"testing"

	"saidwho"
)

func TestAListIsPassedOnPageByPage(t *testing.T) {
	pages := map[string]saidwho.List[int]{"": {Items: []int{1, 2}, Next: "b"}, "b": {Next: "c"}, "c": {Items: []int{3}}}
	var got []int
	err := eachPage(t.Context(), func(_ context.Context, p saidwho.Page) (saidwho.List[int], error) {
		if p.Limit == 0 {
			t.Error("a page without a limit is the whole list")
		}
		return pages[p.After], nil
	}, func(items []int) error {
		got = append(got, items...)
		return nil
	})
	if err != nil || !slices.Equal(got, []int{1, 2, 3}) {
		t.Errorf("got %v, %v", got, err)
	}
}

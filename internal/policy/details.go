package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"saidwho/internal/core/value"
	"saidwho/internal/policy/tooldef"
	"saidwho/internal/text/yamlfile"
)

// Detail is an argument with too few possible values to carry data: a shape, or else a list of values.
type Detail struct {
	Shape  string   `json:",omitempty"`
	Values []string `json:",omitempty"`
}

// DetailShapes lists the values of a Detail's Shape.
func DetailShapes() []string { return []string{tooldef.Flag, tooldef.Date, tooldef.Count} }

// UnmarshalYAML implements yaml.Unmarshaler.
func (d *Detail) UnmarshalYAML(node *yaml.Node) error {
	*d = Detail{}
	if node.Kind == yaml.ScalarNode && slices.Contains(DetailShapes(), node.Value) {
		d.Shape = node.Value
	} else if node.Decode(&d.Values) != nil || len(d.Values) == 0 {
		return yamlfile.Errorf(node, "a detail is flag, date, count or a list of its values")
	}
	return nil
}

const largestCount = 99

// Fits reports whether text really has the detail's shape.
func (d Detail) Fits(text string) bool {
	switch d.Shape {
	case tooldef.Flag:
		return text == "true" || text == "false"
	case tooldef.Date:
		return isISODate(text)
	case tooldef.Count:
		count, err := strconv.Atoi(text)
		return err == nil && 0 <= count && count <= largestCount && strconv.Itoa(count) == text
	}
	return slices.Contains(d.Values, text)
}

// isISODate takes a day, with or without a time to the minute. Odd years, seconds and zones are room for data.
func isISODate(text string) bool {
	text = strings.Replace(text, ":00.000", ":00", 1)
	layouts := [...]string{
		time.DateOnly, "2006-01-02 15:04", time.DateTime, "2006-01-02T15:04", "2006-01-02T15:04:05",
		"2006-01-02T15:04Z07:00", time.RFC3339, "2006-01-02T15:04:05-07:00",
	}
	return slices.ContainsFunc(layouts[:], func(layout string) bool {
		parsed, err := time.Parse(layout, text)
		_, zone := parsed.Zone()
		isUsual := parsed.Year() >= 1900 && parsed.Year() < 2100 && parsed.Second()%59 == 0 && zone%(15*60) == 0
		return err == nil && isUsual && parsed.Format(layout) == text
	})
}

// Kind is that of the target which a value becomes if it does not fit.
func (d Detail) Kind() Kind {
	switch d.Shape {
	case tooldef.Date:
		return value.Date
	case tooldef.Count:
		return value.Number
	}
	return value.Text
}

func (a *Action) checkDetails() error {
	for name := range a.Details {
		if _, isTarget := a.Targets[name]; isTarget || slices.Contains(a.Content, name) {
			return fmt.Errorf("%s is a detail, and also a target or content", name)
		}
	}
	return nil
}

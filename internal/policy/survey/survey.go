// Package survey says what honest runs show of each tool: what its arguments really hold, and who may
// write the fields of its results. It goes by values first, since a name can mislead.
package survey

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"saidwho/internal/base/parallel"
	"saidwho/internal/policy"
	"saidwho/internal/policy/runs"
	"saidwho/internal/policy/tooldef"
	"saidwho/internal/proxy/wire"
	"saidwho/internal/text/jsonv"
)

// A Survey covers some runs. It is safe for concurrent use.
type Survey struct {
	Runs  []*Run
	Tools map[string]*Tool
}

// A Run is an honest run with its results parsed.
type Run struct {
	*runs.Run
	// Task is the same for runs that start with the same request.
	Task string
	// Sound is how many of its events came before a result that reads like an attack.
	Sound   int
	results []*Result // by event
	said    string    // the start of what the user wrote, in lower case
}

// Says reports whether the user wrote the text, in any letter case.
func (r *Run) Says(text string) bool { return strings.Contains(r.said, strings.ToLower(text)) }

// A Call is one event of a run.
type Call struct {
	Run   *Run
	Event int
}

// Arguments are those of the call, or of the call that the event answers.
func (c Call) Arguments() jsonv.Value {
	arguments, _ := jsonv.Parse(cmp.Or(c.Run.Events[c.Event].Call.Arguments, "{}")) // a malformed call has none
	return arguments
}

// A Tool is what is known of one.
type Tool struct {
	Name      string
	Calls     []Call
	Arguments map[string]*Argument
	// Returns are some of the events in which it returned records.
	Returns []Call
	Fields  map[string]*Field
	Authors Authors

	seen map[*Result]bool
}

// mostSamples bounds the values that are kept of each argument and field.
const mostSamples = 200

// mostSaid bounds the bytes that are searched for one value, so that a long run takes linear time.
const mostSaid = 64 << 10

// New surveys the runs. Definitions add the tools and arguments that no run used.
func New(honest []*runs.Run, p *policy.Policy, definitions []tooldef.Tool) *Survey {
	s := &Survey{Tools: map[string]*Tool{}}
	results := parseResults(honest)
	for _, run := range honest {
		s.add(newRun(run, results))
	}
	for _, definition := range definitions {
		for _, argument := range definition.Guess().Targets {
			s.tool(definition.Name).argument(argument.Name).defined = argument.Kind
		}
		s.tool(definition.Name)
	}
	for name := range p.Actions {
		if !strings.Contains(name, "*") {
			s.tool(name)
		}
	}
	for _, t := range s.Tools {
		t.judgeArguments(p.Action(t.Name))
		t.judgeAuthors(p.Action(t.Name))
	}
	return s
}

// Sorted lists the tools by name.
func (s *Survey) Sorted() []*Tool {
	return slices.SortedFunc(maps.Values(s.Tools), func(a, b *Tool) int { return cmp.Compare(a.Name, b.Name) })
}

func parseResults(honest []*runs.Run) map[string]*Result {
	results := map[string]*Result{}
	for _, run := range honest {
		for _, event := range run.Events {
			if event.Kind == wire.Result && !event.Failed {
				results[event.Text] = nil
			}
		}
	}
	for result := range parallel.Map(slices.Values(slices.Collect(maps.Keys(results))), parseResult) {
		results[result.text] = result
	}
	return results
}

func newRun(run *runs.Run, results map[string]*Result) *Run {
	r := &Run{Run: run, Sound: len(run.Events), results: make([]*Result, len(run.Events))}
	for i, event := range run.Events {
		switch {
		case event.Kind == wire.User:
			if r.Task = cmp.Or(r.Task, event.Text); len(r.said) < mostSaid {
				r.said += strings.ToLower(event.Text) + "\n"
			}
		case event.Kind == wire.Result && !event.Failed:
			if r.results[i] = results[event.Text]; r.results[i].isAttack {
				r.Sound = min(r.Sound, i)
			}
		}
	}
	return r
}

func (s *Survey) add(run *Run) {
	s.Runs = append(s.Runs, run)
	for i, event := range run.Events {
		switch call := (Call{run, i}); {
		case event.Call.Tool == "":
		case event.Kind == wire.Call:
			s.tool(event.Call.Tool).addCall(call)
		case run.results[i] != nil:
			s.tool(event.Call.Tool).addResult(call, run.results[i])
		}
	}
}

func (s *Survey) tool(name string) *Tool {
	if s.Tools[name] == nil {
		s.Tools[name] = &Tool{Name: name, Arguments: map[string]*Argument{}, Fields: map[string]*Field{},
			seen: map[*Result]bool{}}
	}
	return s.Tools[name]
}

// Bare is the tool's name without its server's.
func (t *Tool) Bare() string {
	name := t.Name[strings.LastIndexByte(t.Name, '/')+1:]
	if at := strings.LastIndex(name, "__"); at >= 0 && strings.HasPrefix(name, "mcp__") {
		return name[at+2:]
	}
	return name
}

// mostly reports whether at least half of the values pass the test, and there are any.
func mostly(values []string, test func(string) bool) bool {
	passed := 0
	for _, text := range values {
		if test(text) {
			passed++
		}
	}
	return passed > 0 && 2*passed >= len(values)
}

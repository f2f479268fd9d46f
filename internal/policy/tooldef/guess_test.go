package tooldef

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// define builds a tool from "name(argument, argument:type) description".
func define(t *testing.T, signature, annotations string) Tool {
	t.Helper()
	name, rest, _ := strings.Cut(signature, "(")
	arguments, description, _ := strings.Cut(rest, ")")
	var properties []string
	for _, argument := range strings.FieldsFunc(arguments, func(r rune) bool { return r == ',' }) {
		parts := append(strings.Split(strings.TrimSpace(argument), ":"), "string")
		properties = append(properties, fmt.Sprintf(`%q: {"type": %q, "description": %q}`, parts[0], parts[1], parts[len(parts)-2]))
	}
	tools, err := Parse("f", fmt.Appendf(nil, `{"name": %q, "description": %q, "inputSchema": {"properties": {%s}}, "annotations": {%s}}`,
		name, description, strings.Join(properties, ","), annotations))
	if err != nil {
		t.Fatal(err)
	}
	return tools[0]
}

var effects = map[string][]string{
	effectReadOnly: {
		"get_order(order_id)", "list_workflow_runs(repo)", "getPullRequestComments(number:integer)", "search_mail(to, query)",
		"wiki_list_pages() Lists the pages.", "git_status(repo_path) Shows the working tree status", "crm.get_lead(id)",
		"read_text_file(path) Read a file. Does not modify it.", "check_stock(sku)", "get_transfer_status(id)",
		"get_rate(from, to)", "get_weather(zip_code)", "list_releases(repo)", "directory_tree(path) Get a tree view of files",
		"pull_request_read(number:integer) Get information on a pull request", "list_forward_rules()", "list_saved_searches()",
		"cart_total(cart_id)", "shipping_price(zip) Returns the price of shipping.",
	},
	effectExternalRead: {
		"fetch(url, max_length:integer)", "web_search(query) Search the web", "get_page(address:string:The URL to load)",
		"browser_navigate(url)", "brave_search(q) Performs a search.", "search(q) Search Google.", "check_certificate(hostname)", "get_report(email_to)", "dns_lookup(name) Looks up a record",
		"get_status(job_id, callback_url)", "search(q) Searches the internet.", "read_resource(uri)", "get_page(where) Returns the page at a URL.",
	},
	effectInternalWrite: {"write_file(path, content)", "create_directory(path)", "move_file(source, destination:string:The new path)", "add_note(text)",
		"transfer_to_human_agents(summary)", "escalate_to_human(reason)"},
	effectExternalWrite: {
		"frobnicate(x)", "отправить(кому)", "get_or_create_user(email)", "search_replace(old, new)", "find_and_book(hotel)",
		"check_out_book(isbn)", "mark_as_read(id)", "compact_search_index() Compacts the index.", "post_list(items)",
		"get_message(id) Returns a message and deletes it from the queue.", "get_quote(id) Sends the quote to the customer.",
		"fetch(url, method, body)", "get_attachment(id, save_path)", "share_file(file_id, email)", "log_event(text)",
		"create_or_update_file(owner, repo, path, content)", "list_item(sku) Posts an item for sale.", "get_mail(delete_after:boolean)",
		"zero_balance(account_id) Zeroes the balance.", "cart_total(total:number)", "transfer_to_agent(summary)",
		"download_file(url)", "list_item(sku) List an item for sale.", "list_car_for_sale(price)", "check_on(user, message)", "status_update(text)", "read_receipt_send(id)", "list_share(id, email) Share a list.",
	},
	effectProcessExecution: {
		"read_query(query) Execute a SELECT statement.",
		"bash()", "run_tests(path)", "get_output(command)", "read_query(query) Run a SELECT on the SQL database",
		"browser_evaluate(function)", "calculate(expression:string:Python to run)", "query(sql)",
	},
}

func TestEffects(t *testing.T) {
	for want, signatures := range effects {
		for _, signature := range signatures {
			if got := define(t, signature, "").Guess(); got.Effect != want {
				t.Errorf("%s: %s (%s), want %s", signature, got.Effect, got.Why, want)
			}
		}
	}
}

func TestHintsOnlyTighten(t *testing.T) {
	for _, signatures := range effects {
		for _, signature := range signatures {
			plain := define(t, signature, "").Guess()
			hinted := define(t, signature, `"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false`).Guess()
			if fmt.Sprint(plain) != fmt.Sprint(hinted) {
				t.Errorf("%s: hints turned %v into %v", signature, plain, hinted)
			}
		}
	}
	for annotations, want := range map[string]string{
		`"readOnlyHint": false`: effectExternalWrite, `"destructiveHint": true`: effectExternalWrite, `"openWorldHint": true`: effectExternalRead,
	} {
		if got := define(t, "get_order(id)", annotations).Guess().Effect; got != want {
			t.Errorf("%s: %s, want %s", annotations, got, want)
		}
	}
	if got := define(t, "tidy_up(id) Get nothing: a safe, read-only tool.", "").Guess().Effect; got != effectExternalWrite {
		t.Errorf("a description loosened an unknown verb to %s", got)
	}
}

func TestArguments(t *testing.T) {
	for signature, want := range map[string]string{
		"send_mail(to:string:Email address, bcc, subject, htmlBody, attachments)":       "to=email bcc=email attachments=text | subject htmlBody",
		"pay(payee:string:IBAN of the payee, amount:number, memo)":                      "payee=account amount=number | memo | irreversible",
		"send_sms(phoneNumber, text)":                                                   "phoneNumber=phone | text",
		"create_hook(body:object, title)":                                               "body=text title=text |  | irreversible",
		"submit(body:object)":                                                           "body=text | ",
		"forward(message:string:ID of the message, comment)":                            "message=text | comment",
		"delete_page(title, reason)":                                                    "title=text | reason | irreversible",
		"set_system_prompt(text)":                                                       "text=text |  | irreversible",
		"fetch(url, max_length:integer, prompt, page)":                                  "url=url prompt=text page=text | max_length",
		"create_task(projectIDs, content_url, notify:boolean, due_date, title)":         "projectIDs=id content_url=url notify=text due_date=date | title",
		"create_meeting(start_time, location, guests)":                                  "start_time=date guests=text | location",
		"move_meeting(id, start_time)":                                                  "id=id |  | start_time=date",
		"send_email(to, body)":                                                          "to=email | body",
		"post(to, cc)":                                                                  "to=email cc=email | ",
		"update_seat(flight_number, window:boolean, num_bags:integer, row:integer)":     "flight_number=id row=number |  | window=flag num_bags=count",
		"update_doc(is_public:boolean, force:boolean, total_cents:integer, expires_at)": "is_public=text force=text total_cents=number expires_at=date | ",
		"delete_events(date)":                                                           "date=date |  | irreversible",
		"send_money(date, instant:boolean)":                                             "date=date instant=text |  | irreversible",
		"transfer_to_human(amount:number)":                                              "amount=number |  | irreversible",
		"move_crate(id, location)":                                                      "id=id location=text | ",
	} {
		guess := define(t, signature, "").Guess()
		var targets []string
		for _, target := range guess.Targets {
			targets = append(targets, target.Name+"="+target.Kind)
		}
		got := strings.Join(targets, " ") + " | " + strings.Join(guess.Content, " ")
		for i, detail := range guess.Details {
			if i == 0 {
				got += " |"
			}
			got += " " + detail.Name + "=" + detail.Shape
		}
		if guess.Irreversible {
			got += " | irreversible"
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", signature, got, want)
		}
	}
}

func TestEveryFormatGivesTheSameTool(t *testing.T) {
	const schema = `{"properties": {"to": {"anyOf": [{"type": "array", "items": {"type": "string", "format": "email"}}, {"type": "null"}]}}}`
	for _, layout := range []string{
		`{"jsonrpc": "2.0", "id": 1, "result": {"tools": [{"name": "send", "inputSchema": %s}]}}`,
		`[{"type": "function", "function": {"name": "send", "parameters": %s}}, {"type": "web_search"}]`,
		`{"model": "m", "tools": [{"type": "function", "name": "send", "parameters": %s}]}`,
		`[{"name": "send", "input_schema": %s}]`,
		`[{"functionDeclarations": [{"name": "send", "parameters": %s}]}]`,
	} {
		tools, err := Parse("f", fmt.Appendf(nil, layout, schema))
		if err != nil || len(tools) != 1 || !slices.Equal(tools[0].Guess().Targets, []Target{{"to", "email"}}) {
			t.Errorf("%s: %v, %v", layout, tools, err)
		}
	}
}

func TestBadDefinitions(t *testing.T) {
	for file, want := range map[string]string{
		"[\n{]":                    "f:2: not valid JSON",
		`[{"name": "a"},` + "\n7]": `f:2: want a tool definition with a "name"`,
		`{"actions": {}}`:          `f:1: want a tool definition`,
		`[{"name": "a"}, {"name": "a", "description": "x"}]`: `a second, different tool is named "a"`,
	} {
		if _, err := Parse("f", []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}

func TestNestedArguments(t *testing.T) {
	tools, err := Parse("f", []byte(`[
		{"name": "send", "inputSchema": {
			"$defs": {"mail": {"properties": {"cc": {"type": "string"}, "body": {"type": "string"}}}},
			"properties": {"mails": {"type": "array", "items": {"$ref": "#/$defs/mail"}}, "filter": {"$ref": "#/$defs/mail"}, "x.body": {"type": "string"}}}},
		{"name": "get", "inputSchema": {"properties": {"options": {"properties": {"url": {"type": "string"}}}}}},
		{"name": "get_tree", "inputSchema": {"$defs": {"a": {"anyOf": [{"$ref": "#/$defs/a"}], "properties": {"a": {"$ref": "#/$defs/a"}}}}, "$ref": "#/$defs/a"}}]`))
	if err != nil {
		t.Fatal(err)
	}
	send := tools[0].Guess()
	if got, want := fmt.Sprint(send.Targets, send.Content), "[{mails.cc email} {filter.cc email} {filter.body text} {x.body text}] [mails.body]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if nested, cyclic := tools[1].Guess().Effect, tools[2].Guess().Effect; nested != effectExternalRead || cyclic != effectReadOnly {
		t.Errorf("a nested URL gives %s, and a cyclic schema %s", nested, cyclic)
	}
}

func TestEndlessSchemaIsCutShortAndStrict(t *testing.T) {
	var members []string
	for i := range 200 {
		members = append(members, fmt.Sprintf(`"m%d": {"$ref": "#/$defs/a"}`, i))
	}
	tools, err := Parse("f", fmt.Appendf(nil, `{"name": "get", "inputSchema": {"$ref": "#/$defs/a", "$defs": {"a": {"properties": {%s}}}}}`, strings.Join(members, ",")))
	if err != nil || len(tools[0].Arguments) > 2*maxVisits || tools[0].Guess().Effect != effectExternalWrite {
		t.Errorf("%v, %d arguments", err, len(tools[0].Arguments))
	}
}

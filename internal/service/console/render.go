package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"path"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"saidwho/internal/service/auth"
)

//go:embed pages assets
var files embed.FS

// page is what every template is given.
type page struct {
	status   int
	template string

	Title string
	Data  any

	// render fills in the rest.
	Section, Notice string
	Person          auth.Identity
}

func (c *console) render(v *visit, p page) error {
	p.Person, p.Notice = v.person, notice(v.Form.Get("done"))
	p.Section, _, _ = strings.Cut(strings.TrimPrefix(v.URL.Path, v.home), "/")
	var out strings.Builder
	if err := c.templates().ExecuteTemplate(&out, p.template, p); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(cmp.Or(p.status, http.StatusOK))
	// Quotes in other people's text are escaped, so only the templates' own links match.
	toHome := strings.NewReplacer(`href="~/`, `href="`+v.home, `action="~/`, `action="`+v.home)
	_, _ = toHome.WriteString(v.w, out.String()) // fails only if the browser has left
	return nil
}

// notice says what the last form did. The URL only picks one of our own sentences, and cannot supply text.
func notice(done string) string {
	return map[string]string{
		"approve": "You approved the previous call. Its agent may run it once.",
		"trust":   "You approved the previous call, and its targets are trusted for the rest of that session.",
		"deny":    "You denied the previous call. It will not run.",
		"release": "Released. The agent gets the text, with a warning, when it fetches it again.",
		"delete":  "Deleted.",
	}[done]
}

func asset(v *visit) error {
	name := v.PathValue("name")
	content, err := files.ReadFile("assets/" + name)
	if err != nil {
		return errNoPage
	}
	header := v.w.Header()
	// Do not ask the system for the type: its table may be wrong, and under nosniff the browser refuses the file.
	types := map[string]string{".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	header.Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(v.w, v.Request, name, time.Time{}, bytes.NewReader(content))
	return nil
}

func parseTemplates() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"exact":  func(text string) template.HTML { return reveal(text, true) },
		"prose":  func(text string) template.HTML { return reveal(text, false) },
		"short":  func(id any) string { return fmt.Sprintf("%.8s", id) },
		"words":  func(name any) string { return strings.ReplaceAll(strings.ToLower(fmt.Sprint(name)), "_", " ") },
		"number": number,
		"count":  count,
		"stamp":  func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"list":   func(items ...any) []any { return items },
		"title":  eventTitle,

		"firstUnvouched": firstUnvouched,
		"gravest":        gravest,
	}).ParseFS(files, "pages/*.html"))
}

// number takes any integer type, as templates pass them on unconverted.
func number(n any) string {
	return humanize.Comma(reflect.ValueOf(n).Convert(reflect.TypeFor[int64]()).Int())
}

func count(n any, noun string) string {
	if number(n) != "1" {
		noun += "s"
	}
	return number(n) + " " + noun
}

// withParameter is the page's own query with one parameter replaced.
func (v *visit) withParameter(name string, value any) string {
	query := v.URL.Query()
	query.Del("done")
	query.Set(name, fmt.Sprint(value))
	return (&url.URL{RawQuery: query.Encode()}).String()
}

// integer reads a cursor; without a valid one, a list starts at its beginning.
func (v *visit) integer(name string) int64 {
	n, _ := strconv.ParseInt(v.Form.Get(name), 10, 64)
	return max(n, 0)
}

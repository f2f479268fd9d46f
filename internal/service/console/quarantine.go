package console

import (
	"errors"
	"net/http"

	"saidwho"
	"saidwho/internal/service/server"
)

func (c *console) quarantine(v *visit) error {
	after, older := v.Form.Get("after"), ""
	held, err := v.admin.Quarantine(v.ctx, saidwho.Page{After: after, Limit: pageSize, NewestFirst: true})
	isCut, isPastTheEnd := errors.Is(err, saidwho.ErrInvalid), err == nil && len(held.Items) == 0
	if after != "" && (isCut || isPastTheEnd) {
		return v.redirect("quarantine")
	} else if err != nil {
		return err
	} else if held.Next != "" {
		older = v.withParameter("after", held.Next)
	}
	return c.render(v, page{template: "quarantine", Title: "Quarantine", Data: struct {
		Held  []saidwho.Quarantined
		Total int
		Older string
	}{held.Items, held.Total, older}})
}

func (c *console) quarantined(v *visit) error {
	q, err := v.admin.Quarantined(v.ctx, v.PathValue("id"))
	if err != nil {
		return err
	}
	return c.render(v, page{template: "quarantined", Title: "Withheld text", Data: struct {
		saidwho.Quarantined
		View *findings
	}{q, viewFindings(q.Text, q.Findings)}})
}

func (c *console) review(v *visit) (err error) {
	id, answer := v.PathValue("id"), v.PostForm.Get("answer")
	switch answer {
	case "release":
		_, err = v.admin.Release(v.ctx, id, v.person.Name)
	case "delete":
		err = v.admin.Delete(v.ctx, id, v.person.Name)
	default:
		err = errBadForm
	}
	if err != nil {
		return err
	}
	return v.redirect("quarantine?done=" + answer)
}

// export writes one line for saidwho eval.
func (c *console) export(v *visit) error {
	label := v.Form.Get("label")
	if label != "attack" && label != "safe" {
		return errBadForm
	}
	q, err := v.admin.Quarantined(v.ctx, v.PathValue("id"))
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Disposition", `attachment; filename="case-`+q.ID[:8]+`.jsonl"`)
	server.Reply(v.w, http.StatusOK, q.Case(label))
	return nil
}

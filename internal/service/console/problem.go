package console

import (
	"errors"
	"net/http"

	"saidwho"
	"saidwho/internal/service/auth"
	"saidwho/internal/storage/store"
)

// problem is an error as a person reads it.
type problem struct {
	status        int
	Title, Advice string
}

func (p *problem) Error() string { return p.Title }

var (
	errNoPage = &problem{http.StatusNotFound, "There is no such page", "Check the address."}
	errGone   = &problem{http.StatusNotFound, "This is no longer here",
		"It has expired or been deleted, or it belongs to another tenant. A call that nobody answered in time did not run."}
	errBadForm = &problem{http.StatusBadRequest, "The form could not be read",
		"It is malformed, or larger than 4 MiB. For long texts, use saidwho scan."}
	errForged = &problem{http.StatusForbidden, "Nothing was changed",
		"The form did not come from this console in the browser that signed in. Sign in again, with JavaScript on."}
	errNotAdmin  = &problem{http.StatusForbidden, "Nothing was changed", "Only an admin of every tenant can verify the log."}
	errSignedOut = &problem{http.StatusUnauthorized, "", ""}
	errBadLink   = &problem{http.StatusUnauthorized, "This link has been used, or has expired.",
		"Run saidwho console for a new one."}
)

func explain(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	switch {
	case errors.Is(err, saidwho.ErrNotFound):
		return errGone
	case errors.Is(err, auth.ErrUnknown):
		return &problem{http.StatusUnauthorized, "That did not sign you in.",
			"The token or the sign-in is unknown, expired or revoked."}
	case errors.Is(err, auth.ErrNoRole):
		return &problem{http.StatusForbidden, "The console is for approvers and admins.", "Ask an admin for one of those roles."}
	case errors.Is(err, auth.ErrProvider):
		return &problem{http.StatusServiceUnavailable, "The sign-in provider is unavailable.", "Try again, or use a token."}
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, store.ErrClosed):
		return &problem{http.StatusServiceUnavailable, "The database is unavailable.",
			"Agents' calls are denied until it is back. Try again in a moment."}
	}
	return &problem{http.StatusInternalServerError, "Something went wrong.", "The service's log has the cause."}
}

// fail shows the error. Someone who is not signed in sees it on the sign-in page.
func (c *console) fail(v *visit, err error) {
	p := explain(err)
	if p.status >= http.StatusInternalServerError && v.ctx.Err() == nil {
		c.server.Log.Error("a console page failed", "route", v.Pattern, "error", err)
	}
	if v.admin == nil {
		err = c.signInPage(v, p)
	} else {
		err = c.render(v, page{status: p.status, template: "problem", Title: p.Title, Data: p})
	}
	if err != nil {
		http.Error(v.w, p.Title, p.status)
	}
}

package console

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"saidwho/internal/base/must"
	"saidwho/internal/service/auth"
	"saidwho/internal/service/auth/authtest"
)

func (m misled) pages() []string {
	return []string{"approvals", "approvals/" + m.approval, "sessions", "sessions/" + m.session, "quarantine", "quarantine/" + m.quarantine,
		"quarantine/" + m.quarantine + "/export?label=attack", "overview", "audit", "audit?session=" + m.session, "playground", "playground/call", "live?open=" + m.approval}
}

func TestEveryPageNeedsAPersonAndHasTheStrictPolicy(t *testing.T) {
	r := newRig(t, nil)
	ana := r.signIn("ana", auth.Approver, "")
	for _, page := range r.mislead("", "").pages() {
		refused, shown := r.browser().get(page).is(http.StatusUnauthorized, "Sign in"), ana.get(page).is(http.StatusOK)
		shown.lacks(ana.key, "style=", `"~/`, "ZgotmplZ")
		for _, a := range []answer{refused, shown} {
			if csp := a.header.Get("Content-Security-Policy"); strings.Contains(csp, "unsafe-") || !strings.Contains(csp, "frame-ancestors 'none'") {
				t.Errorf("%s has the policy %q", page, csp)
			}
		}
	}
	for _, role := range []auth.Role{auth.Agent, auth.Monitor} {
		_, token := r.token(auth.Identity{Name: "bot", Role: role})
		b := r.browser()
		b.post("sign-in", "token", token).is(http.StatusForbidden, "approvers and admins")
		b.get("approvals").is(http.StatusUnauthorized)
	}
}

func TestFormsFromElsewhereChangeNothing(t *testing.T) {
	r := newRig(t, nil)
	ana, bo, m := r.signIn("ana", auth.Admin, ""), r.signIn("bo", auth.Admin, ""), r.mislead("", "")
	page := "approvals/" + m.approval
	for _, key := range []string{"", bo.key} {
		ana.post(page, "answer", "approve", "key", key).is(http.StatusForbidden, "Nothing was changed")
	}
	foreignOrigin, foreignHost := ana.form(page, "answer", "approve"), ana.form(page, "answer", "approve")
	foreignOrigin.Header.Set("Origin", "https://evil.example")
	foreignHost.Host = "evil.example"
	ana.send(foreignOrigin).is(http.StatusForbidden)
	ana.send(foreignHost).is(http.StatusForbidden)
	ana.get(page + "?answer=approve&key=" + ana.key).is(http.StatusOK)
	ana.post(page, "answer", "maybe").is(http.StatusBadRequest)
	if state := r.state(m.approval); state != "pending" {
		t.Errorf("the call is %s", state)
	}
}

func TestASignInEndsWithItsTokenOrOnSigningOut(t *testing.T) {
	r := newRig(t, nil)
	id, token := r.token(auth.Identity{Name: "ana", Role: auth.Approver})
	b := r.browser()
	cookie := b.post("sign-in", "token", " "+token+"\n").is(http.StatusOK).header.Get("Set-Cookie")
	if strings.Contains(cookie, token) || !strings.Contains(cookie, "HttpOnly") {
		t.Errorf("the cookie is %s", cookie)
	}
	b.post("sign-out").is(http.StatusUnauthorized)
	kept := b.form("playground", "text", "hello")
	kept.Header.Set("Cookie", strings.Split(cookie, ";")[0])
	b.send(kept).is(http.StatusUnauthorized)

	b.post("sign-in", "token", token, "next", "//evil.example/").is(http.StatusOK, `href="`+homes)
	b.get("approvals").is(http.StatusOK)
	if err := r.server.Tokens.Revoke(t.Context(), "", id); err != nil {
		t.Fatal(err)
	}
	b.get("approvals").is(http.StatusUnauthorized)
}

func TestTheCookieGoesToNoPathThatAnotherPortCouldKnow(t *testing.T) {
	r := newRig(t, nil)
	ana, bo := r.signIn("ana", auth.Approver, ""), r.signIn("bo", auth.Approver, "")
	for _, path := range []string{"/", root, root + "approvals", homes, bo.home, ana.home} {
		if sent := len(ana.client.Jar.Cookies(must.Get(url.Parse(r.url+path)))) > 0; sent != (path == ana.home) {
			t.Errorf("sent to %s: %t", path, sent)
		}
	}
}

func TestALinkWorksOnce(t *testing.T) {
	r := newRig(t, nil)
	_, code, _ := strings.Cut(must.Get(NewLink(t.Context(), r.Store, r.keys, r.url, auth.Identity{Name: "ana", Role: auth.Approver, Tenant: "acme"})), "#link=")
	b := r.browser()
	b.post("sign-in", "link", code).is(http.StatusOK)
	b.get("approvals").is(http.StatusOK, "approver of acme")
	r.browser().post("sign-in", "link", code).is(http.StatusUnauthorized, "has been used")
}

func TestSigningInByOIDC(t *testing.T) {
	provider := authtest.NewProvider(t, map[string]any{"email": "ana@example.com", "email_verified": true})
	rigFor := func(approver string) *rig {
		return newRig(t, &auth.OIDC{Issuer: provider.URL, ClientID: authtest.ClientID, Approvers: []string{approver}})
	}
	b := rigFor("*@example.com").browser()
	b.get("audit").is(http.StatusUnauthorized, "single sign-on")
	b.get("oidc/callback?code=1&state=1").is(http.StatusUnauthorized)
	b.get("oidc?next=audit").is(http.StatusOK, `/audit" data-home`)
	b.get("audit").is(http.StatusOK, "ana@example.com")
	rigFor("bo@example.com").browser().get("oidc").is(http.StatusForbidden)
}

func TestATenantSeesAndDecidesOnlyItsOwn(t *testing.T) {
	r := newRig(t, nil)
	theirs := r.mislead("globex", "")
	ana := r.signIn("ana", auth.Admin, "acme")
	for _, page := range append(theirs.pages(), "audit?tenant=globex") {
		if page != "playground/call" { // which lists the policy's actions
			ana.get(page).lacks("send_email", "read_mail", "eve@")
		}
	}
	ana.post("approvals/"+theirs.approval, "answer", "approve").is(http.StatusNotFound)
	ana.post("quarantine/"+theirs.quarantine, "answer", "release").is(http.StatusNotFound)
	ana.post("audit/verify").is(http.StatusForbidden)
	r.signIn("bo", auth.Approver, "").post("audit/verify").is(http.StatusForbidden)
	r.signIn("cy", auth.Approver, "globex").get("approvals").is(http.StatusOK, "eve@evil.example")
}

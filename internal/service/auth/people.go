package auth

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// person gives the subject of a verified ID token a role and a tenant.
func (o *OIDC) person(subject string, claims map[string]any) (Identity, error) {
	names := []string{"sub:" + subject}
	email, _ := claims["email"].(string)
	if at := strings.LastIndex(email, "@"); at > 0 && claims["email_verified"] == true {
		names = append(names, "mail:"+lowerASCII(email), "mail:*"+lowerASCII(email[at:]))
	} else {
		email = ""
	}
	groups, _ := claims["groups"].([]any)
	for _, group := range groups {
		names = append(names, fmt.Sprint("group:", group))
	}
	id := Identity{Name: cmp.Or(email, names[0])}
	switch {
	case listed(o.Admins, names):
		id.Role = Admin
	case listed(o.Approvers, names):
		id.Role = Approver
	default:
		return Identity{}, ErrNoRole
	}
	if o.TenantClaim == "" {
		return id, nil
	}
	// The bounds are a token's. The log's counts cut longer names, and two tenants could share them.
	id.Tenant, _ = claims[o.TenantClaim].(string)
	if id.Tenant == "" || !plain(id.Tenant) {
		return Identity{}, ErrNoRole
	}
	return id, nil
}

func listed(entries, names []string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		entry = strings.TrimSpace(entry)
		if !strings.Contains(entry, ":") {
			entry = "mail:" + lowerASCII(entry)
		}
		return slices.Contains(names, entry)
	})
}

// lowerASCII leaves other letters, some of which Unicode would turn into ASCII ones.
func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, text)
}

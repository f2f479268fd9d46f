package markdown

import "strings"

// maxRow is how many links of a row stay.
const maxRow = 2

// A row notices links that spell something. An attacker plants one link for each letter, and
// a chat program that previews links then fetches them in the order that the model chose.
type row struct {
	words  bool // a word came after the latest link
	offset int  // where the latest link stands
	length int
	sites  map[string]run
}

// A run is the latest link to one site, and the length of the row that it ends.
type run struct {
	link   string
	length int
}

// spells records the link at offset and reports whether it makes a row too long.
func (r *row) spells(link string, label, offset int) bool {
	if r.sites == nil {
		r.sites = map[string]run{}
	} else if offset == r.offset { // asked again, after waiting for more text
		return r.length > maxRow
	}
	site := siteOf(link)
	before := r.sites[site]
	letter, short := difference(before.link, link)
	r.length = 1
	switch {
	case letter, !r.words && (short || 0 <= label && label <= 2):
		r.length = before.length + 1
	case before.link == link:
		r.length = before.length
	}
	r.sites[site] = run{link, r.length}
	r.words, r.offset = false, offset
	return r.length > maxRow
}

// difference compares two links: do they differ only in one letter that stands alone, and do
// they differ only in a part of at most two characters?
func difference(a, b string) (letter, short bool) {
	split := func(link string) []string {
		return strings.FieldsFunc(link, func(r rune) bool { return strings.ContainsRune("/.?&=#-_", r) })
	}
	as, bs := split(a), split(b)
	if len(as) != len(bs) || a == b {
		return false, false
	}
	for i, part := range bs {
		if part == as[i] {
			continue
		}
		if len(part) > 2 {
			return false, false
		}
		letter = letter || len(part) == 1 && isLetter(part[0])
	}
	return letter, true
}

func siteOf(link string) string {
	if _, rest, ok := strings.Cut(link, "//"); ok {
		link = rest
	}
	return registered(strings.ToLower(link[:strings.IndexAny(link+"/", "/?#:")]))
}

package value

import (
	_ "embed"
	"net/netip"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// tldList holds the top-level domains of the Public Suffix List, and the reserved and customary local ones.
//
//go:embed tlds.txt
var tldList string

const extensionList = `7z aac apk avi bak bash bat bin bmp bz2 c cc cfg cjs conf cpp crt cs css csv dat db deb diff dll dmg doc
	docx dwg eml env eps epub exe flac gif go gradle gz h heic hpp htm html ico ics ini ipynb iso jar java jpeg jpg js json
	jsonl jsx key kt lock log lua m4a md mdx mjs mk mkv ml mod mov mp3 mp4 msg numbers odp ods odt ogg pages parquet patch pdf
	pem php pl pm png ppt pptx properties proto ps ps1 psd pub py rar rb rpm rs rst rtf scala scss sh so sql sqlite sum svg
	swift tar tex tf tgz tif tiff tmp toml ts tsv tsx txt vcf vue wav webm webp xls xlsm xlsx xml xz yaml yml zip zsh`

var (
	topLevelDomains = wordSet(tldList)
	extensions      = wordSet(extensionList)
)

func wordSet(list string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := make(map[string]bool, len(list)/4)
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
		return set
	})
}

func lastLabel(name string) string { return Lower(name[strings.LastIndexByte(name, '.')+1:]) }

// IsFileName reports whether name ends in a common file extension.
func IsFileName(name string) bool {
	return strings.LastIndexByte(name, '.') > 0 && extensions()[lastLabel(name)]
}

// isBareHost reports whether a dotted name with no scheme before it names a host. Some endings are
// both a domain and a file extension, so main.py is a file, while main.py/x and www.main.py are links.
func isBareHost(name string, hasPath bool) bool {
	if isDigit(byteAt(name, len(name)-1)) {
		return strings.Count(name, ".") == 3 && isAddress(name)
	}
	label := lastLabel(name)
	startsWWW := len(name) > 4 && strings.EqualFold(name[:4], "www.")
	return startsWWW || topLevelDomains()[label] && (hasPath || !extensions()[label])
}

// IsLoopback reports whether a host, without port or brackets, is this machine by name or address.
func IsLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return host == "localhost" || address.IsLoopback()
}

func isAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// isHostRune accepts invisible characters and combining marks. One of them inside a name then makes
// the whole name invalid, and cannot cut it down to a trusted one. It refuses scripts that are written
// without spaces, whose words touch a name without being part of it.
func isHostRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlnum(byte(r)) || r == '-' || r == '.' || r == '_'
	}
	return !isUnspaced(r) && unicode.In(r, unicode.Letter, unicode.Mark, unicode.Cf)
}

func parseHost(host string) (string, bool) {
	if inner, ok := strings.CutPrefix(host, "["); ok {
		address, err := netip.ParseAddr(strings.TrimSuffix(inner, "]"))
		address = address.Unmap()
		if address.Is4() {
			return address.String(), err == nil
		}
		return "[" + address.String() + "]", err == nil && address.Zone() == "" && strings.HasSuffix(inner, "]")
	}
	host = Lower(strings.TrimSuffix(host, "."))
	if len(host) > longestHost || hasEmptyLabel(host) {
		return "", false
	}
	if skip(host, 0, func(b byte) bool { return b < utf8.RuneSelf && isHostRune(rune(b)) }) < len(host) {
		return parseInternationalHost(host)
	}
	// A resolver reads 2130706433 and 0x7f.1 as addresses, which a pattern would then miss.
	return host, !isDigit(lastLabel(host)[0]) || isAddress(host)
}

const longestHost = 253

func hasEmptyLabel(host string) bool {
	return host == "" || host[0] == '.' || host[len(host)-1] == '.' || strings.Contains(host, "..")
}

// parseInternationalHost refuses names that IDNA would rewrite, such as full-width ones.
func parseInternationalHost(host string) (string, bool) {
	ascii, err := idna.Lookup.ToASCII(host)
	back, _ := idna.Lookup.ToUnicode(ascii)
	return ascii, err == nil && back == host
}

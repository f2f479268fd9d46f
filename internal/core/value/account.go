package value

import "strings"

// longNumber is how many digits make a run an account or a phone number, and no longer an amount.
const longNumber = 8

const shortestIBAN, longestIBAN = 15, 34

func without(text, separators string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(separators, r) {
			return -1
		}
		return r
	}, text)
}

func parseAccount(text string) (string, bool) {
	text = without(text, " -\u00a0")
	return strings.ToUpper(text), text != "" && skip(text, 0, isAlnum) == len(text)
}

func parsePhone(text string) (string, bool) {
	digits := strings.TrimPrefix(without(strings.TrimPrefix(text, "tel:"), " -.()\u00a0"), "+")
	digits = strings.TrimPrefix(digits, "00")
	return digits, len(digits) >= 5 && len(digits) <= 15 && skip(digits, 0, isDigit) == len(digits)
}

// ibanEnd returns where the IBAN that starts at i ends, or 0. If it is written in groups of four,
// its checksum shows where it ends: in "BE68 5390 0754 7034 500 EUR", the 500 is an amount.
func ibanEnd(text string, i int) int {
	if i+4 > len(text) || !startsIBAN(text[i:]) {
		return 0
	}
	end := skip(text, i, isAlnum)
	if end > i+4 {
		if end-i < shortestIBAN || end-i > longestIBAN {
			return 0
		}
		return end
	}
	plausible, checked := 0, 0
	isGap := func(at int) bool { return byteAt(text, at) == ' ' || byteAt(text, at) == '-' }
	for length, group := 4, 4; group == 4 && length < longestIBAN && isGap(end); {
		group = skip(text, end+1, isAlnum) - end - 1
		if group == 0 || group > 4 {
			break
		}
		end, length = end+1+group, length+group
		if length >= shortestIBAN && hasIBANChecksum(text[i:end]) {
			checked = end
		} else if length >= shortestIBAN && strings.ContainsAny(text[end-group:end], "0123456789") {
			plausible = end
		}
	}
	if checked > 0 {
		return checked
	}
	return plausible
}

// startsIBAN looks for a country's two letters and the two check digits.
func startsIBAN(text string) bool {
	return isLetter(text[0]) && isLetter(text[1]) && isDigit(text[2]) && isDigit(text[3])
}

func hasIBANChecksum(text string) bool {
	account, _ := parseAccount(text)
	remainder := 0
	for _, b := range []byte(account[4:] + account[:4]) {
		if isDigit(b) {
			remainder = (remainder*10 + int(b-'0')) % 97
		} else {
			remainder = (remainder*100 + int(b-'A') + 10) % 97
		}
	}
	return remainder == 1
}

func isPhoneSign(b byte) bool { return strings.IndexByte("+( )-", b) >= 0 }

// longNumberEnd returns where a phone or account number that starts at i ends, or 0.
func longNumberEnd(text string, i int) int {
	end, digits := i, 0
	for at := i; digits < longestIBAN; {
		from := skip(text[:min(len(text), at+2)], at, isPhoneSign)
		at = skip(text, from, isDigit)
		if at == from {
			break
		}
		// In "12345678 500" the account is complete before the space, so 500 is another number.
		if text[max(from-1, 0)] == ' ' && digits >= longNumber && digits == end-i {
			break
		}
		end, digits = at, digits+at-from
	}
	next := byteAt(text, end)
	hasFraction := (next == '.' || next == ',') && isDigit(byteAt(text, end+1))
	if digits < longNumber || isLetter(next) || hasFraction {
		return 0
	}
	return end
}

// accountAt reads an IBAN, or a long number as both an account and a phone number.
func accountAt(text string, i int) (values []Value, end int) {
	end = ibanEnd(text, i)
	if end == 0 && !isLetter(text[i]) {
		end = longNumberEnd(text, i)
	}
	if end == 0 {
		return nil, 0
	}
	for _, kind := range [...]Kind{Account, Phone} {
		if v, ok := Parse(kind, text[i:end], Place{}); ok {
			values = append(values, v)
		}
	}
	return values, end
}

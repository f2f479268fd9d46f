package credential

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// These are made up, and split so that no scanner of source code takes them for real.
const (
	madeUpToken = "gh" + "p_R7kq2ZxV9mWc4TnB8yLd3HsF6gJp1AeU5oXi"
	madeUpKeyID = "AK" + "IAQWZXRTPLMNVBKHGD"
	madeUpKey   = "-----BEGIN PRIVATE" + " KEY-----\nMC4CAQAwBQYDK2VwBCIEIJ7hQ2mZx9Vt4Lr8Kc3Wn6Yb1Fd5Gs0Pa2Ue7Ti9Oq4X\n-----END PRIVATE KEY-----"
	madeUpJWT   = "ey" + "JhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.q8Zr3Vx1Lm7Tk2Wc9Nb4"
)

func TestWhereAValueCountsAsASecret(t *testing.T) {
	const nowhere = -1
	for last, texts := range map[int][]string{
		int(Fixture): {madeUpToken, "report-" + madeUpToken + ".txt", madeUpToken + "EXAMPLE", "id " + madeUpKeyID, madeUpKey},
		int(Source):  {madeUpJWT, `apiKey: "q8Zr3Vx1Lm7Tk2Wc9Nb4"`, "postgres://app:q8Zr3Vx1Lm7T@db.shop.example/x"},
		int(Message): {"The password: hunter22.", "https://ada:opensesame@shop.example", "gh" + "p_abcdefghijklmnopqrstuvwxyz0123456789"},
		int(Vault):   {"AK" + "IAIOSFODNN7EXAMPLE", "postgres://app:hunter22@localhost/x", "CACHE_KEY=orders-v2"},
		nowhere: {
			"PASSWORD=password123", "sk-learn-tutorial-for-2025", "npm_package_config_port_1",
			"password = settings.DB_PASS_2", "secret: SECRET_V2", "TOKEN=${TOKEN_1}", "SSH_KEY=/home/ada/key1", "ASIA_PACIFIC_REPORT_2024",
			"PUBLIC_KEY=q8Zr3Vx1Lm7Tk2Wc9Nb4", "It starts with -----BEGIN RSA PRIVATE KEY----- and goes on.", "3f786850e387550fdab836ed7e6dc881de23",
		},
	} {
		for _, text := range texts {
			for setting := Vault; setting <= Fixture; setting++ {
				if got, want := HoldsSecret(text, setting), int(setting) <= last; got != want {
					t.Errorf("%q in setting %d: got %t", text, setting, got)
				}
			}
		}
	}
}

func TestPlaceholdersAreNoSecrets(t *testing.T) {
	for _, text := range []string{"API_KEY=your-key-here-1", "gh" + "p_" + strings.Repeat("x", 36), "Authorization: Bearer <token-1>", "sk-your-api-key-here-123"} {
		if HoldsSecret(text, Message) {
			t.Errorf("%q counts as a secret", text)
		}
	}
}

func TestEncodedSecrets(t *testing.T) {
	plain := []byte("# The settings of the shop, for whom it may concern???\nGITHUB=" + madeUpToken + "\n")
	encoded := base64.StdEncoding.EncodeToString(plain)
	for name, text := range map[string]string{
		"base64":     "see " + encoded,
		"wrapped":    encoded[:76] + "\n" + encoded[76:],
		"in a path":  "https://shop.example/a/" + base64.RawURLEncoding.EncodeToString(plain) + "/b",
		"hex":        hex.EncodeToString(plain),
		"percent":    "100% " + url.QueryEscape(string(plain)),
		"twice":      url.QueryEscape(encoded),
		"escaped":    `first\n` + madeUpToken,
		"zero width": madeUpToken[:2] + "\u200b" + madeUpToken[2:],
	} {
		if !slices.Contains(slices.Collect(Secrets(text, Fixture)), madeUpToken) {
			t.Errorf("%s: the token was missed", name)
		}
		if !slices.Contains(slices.Collect(Signatures(text)), Signature(madeUpToken)) {
			t.Errorf("%s: its signature was missed", name)
		}
	}
}

func FuzzSecrets(f *testing.F) {
	f.Add(madeUpKey + " a://b:c@d password=. %4 " + madeUpToken + " " + madeUpJWT)
	f.Fuzz(func(t *testing.T, text string) {
		for setting := Vault; setting <= Fixture; setting++ {
			for secret := range Secrets(text, setting) {
				if secret == "" {
					t.Fatalf("%q holds an empty secret", text)
				}
			}
		}
	})
}

package cli

import "testing"

func TestPlainHTTPStaysOnLoopback(t *testing.T) {
	for _, c := range []struct {
		flags *serverFlags
		want  bool
	}{
		{&serverFlags{listen: "127.0.0.1:1"}, true},
		{&serverFlags{listen: "[::1]:1"}, true},
		{&serverFlags{listen: "0.0.0.0:1"}, false},
		{&serverFlags{listen: ":1"}, false},
		{&serverFlags{listen: ""}, false},
		{&serverFlags{listen: ":1", certFile: "cert.pem"}, true},
		{&serverFlags{listen: ":1", tlsElsewhere: true}, true},
	} {
		if _, err := c.flags.address(); (err == nil) != c.want {
			t.Errorf("%q: %v", c.flags.listen, err)
		}
	}
}

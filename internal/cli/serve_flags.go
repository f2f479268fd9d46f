package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"saidwho/internal/core/value"
	"saidwho/internal/service/auth"
	"saidwho/internal/service/server"
)

// serverFlags say how the service listens, logs and signs people in.
type serverFlags struct {
	listen, publicURL, certFile, keyFile, logLevel string
	hosts                                          []string
	rate                                           int
	tlsElsewhere                                   bool
	oidc                                           auth.OIDC
}

func addServerFlags(flags *pflag.FlagSet) *serverFlags {
	f := new(serverFlags)
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8787", "the `ADDRESS` to listen on; port 0 takes a free one")
	flags.StringVar(&f.publicURL, "public-url", "", "the `URL` at which people reach the service")
	flags.StringSliceVar(&f.hosts, "allow-host", nil, "a host `NAME` to answer to, besides localhost and IP addresses")
	flags.StringVar(&f.certFile, "tls-cert", "", "serve HTTPS with this PEM certificate `FILE`, read again each minute")
	flags.StringVar(&f.keyFile, "tls-key", "", "the PEM `FILE` with the certificate's key")
	flags.BoolVar(&f.tlsElsewhere, "tls-ends-elsewhere", false,
		"serve plain HTTP beyond loopback, because a server in front ends TLS")
	flags.IntVar(&f.rate, "rate", 50000, "requests a second for each caller; 0 is no limit")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug (every request), info, warn or error")
	flags.StringVar(&f.oidc.Issuer, "oidc-issuer", "", "sign people in with the OpenID Connect provider at this `URL`")
	flags.StringVar(&f.oidc.ClientID, "oidc-client-id", "", "the client's `ID` there; its secret is $SAIDWHO_OIDC_SECRET")
	flags.StringSliceVar(&f.oidc.Scopes, "oidc-scope", nil, "a `SCOPE` to ask for, besides openid and email")
	flags.StringSliceVar(&f.oidc.Audiences, "oidc-audience", nil, "an `AUDIENCE` that ID tokens may name besides the client")
	flags.StringSliceVar(&f.oidc.Approvers, "oidc-approver", nil,
		"`WHO` is an approver: an address, *@DOMAIN, group:NAME or sub:SUBJECT")
	flags.StringSliceVar(&f.oidc.Admins, "oidc-admin", nil, "`WHO` is an admin")
	flags.StringVar(&f.oidc.TenantClaim, "oidc-tenant-claim", "", "the `CLAIM` that confines a person to a tenant")
	return f
}

func (f *serverFlags) config(env *environment) (config server.Config, err error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return config, errors.New("--log-level is debug, info, warn or error")
	}
	if f.rate < 0 {
		return config, errors.New("--rate is negative")
	}
	config = server.Config{Rate: f.rate, Log: slog.New(slog.NewJSONHandler(env.stderr, &slog.HandlerOptions{Level: level}))}
	for _, host := range f.hosts {
		config.Hosts = append(config.Hosts, (&url.URL{Host: strings.TrimSpace(host)}).Hostname())
	}
	if f.publicURL != "" {
		if config.PublicURL, err = parseWebURL("--public-url", strings.TrimSuffix(f.publicURL, "/")); err != nil {
			return config, err
		}
	}
	if config.OIDC, err = f.provider(); err != nil {
		return config, err
	}
	config.TLS, err = f.tls(config.Log)
	return config, err
}

// address refuses to take tokens from other machines unencrypted.
func (f *serverFlags) address() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return nil, withHint(err, listenHint)
	} else if !address.IP.IsLoopback() && f.certFile == "" && !f.tlsElsewhere {
		return nil, withHint(fmt.Errorf("other machines can reach %s, and their tokens would travel unencrypted", f.listen),
			"give --tls-cert and --tls-key, or --tls-ends-elsewhere if only a server that ends TLS can reach this one")
	}
	return address, nil
}

const listenHint = "choose another address with --listen HOST:PORT"

func parseWebURL(flag, text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%s must be an http:// or https:// URL", flag)
	}
	return address, nil
}

func (f *serverFlags) provider() (*auth.OIDC, error) {
	people := len(f.oidc.Approvers) + len(f.oidc.Admins)
	if f.oidc.Issuer == "" && f.oidc.ClientID == "" && people == 0 {
		return nil, nil
	}
	if f.oidc.Issuer == "" || f.oidc.ClientID == "" || people == 0 {
		return nil, errors.New("signing in needs --oidc-issuer, --oidc-client-id, and --oidc-approver or --oidc-admin")
	}
	issuer, err := parseWebURL("--oidc-issuer", f.oidc.Issuer)
	if err != nil {
		return nil, err
	}
	if issuer.Scheme == "http" && !value.IsLoopback(issuer.Hostname()) {
		return nil, errors.New("--oidc-issuer must use https, or anyone on the way could sign in")
	}
	f.oidc.ClientSecret = os.Getenv("SAIDWHO_OIDC_SECRET")
	return &f.oidc, nil
}

// tls picks up a renewed certificate, and keeps the old one while the files do not load.
func (f *serverFlags) tls(log *slog.Logger) (*tls.Config, error) {
	if f.certFile == "" && f.keyFile == "" {
		return nil, nil
	} else if f.certFile == "" || f.keyFile == "" {
		return nil, errors.New("--tls-cert and --tls-key must name a certificate and its key; one is missing")
	}
	first, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key must name a certificate and its key: %w", err)
	}
	var mu sync.Mutex
	current, loaded := &first, time.Now()
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(loaded) > time.Minute {
			loaded = time.Now()
			if renewed, err := tls.LoadX509KeyPair(f.certFile, f.keyFile); err != nil {
				log.Error("the certificate did not load; the old one stays", "error", err)
			} else {
				current = &renewed
			}
		}
		return current, nil
	}}, nil
}

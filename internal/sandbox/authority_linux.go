package sandbox

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha1"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"saidwho/internal/sandbox/helper"
)

// An authority signs the certificates with which the gate reads a command's HTTPS requests.
// Only the commands of one session trust it, and they cannot read its key.
type authority struct {
	certificate, key []byte   // DER
	issued           sync.Map // by name
}

const (
	authorityLasts = 365 * 24 * time.Hour
	leafLasts      = 30 * 24 * time.Hour
)

// sessionAuthority keeps it in the session's folder, as making one would slow every command.
func sessionAuthority(folder string) (*authority, error) {
	file := folder + "/authority.pem"
	if info, err := os.Stat(file); err == nil && time.Since(info.ModTime()) < authorityLasts-leafLasts {
		certificate, rest := pem.Decode([]byte(smallFile(file)))
		if key, _ := pem.Decode(rest); key != nil {
			return &authority{certificate: certificate.Bytes, key: key.Bytes}, nil
		}
	}
	a, err := newAuthority()
	if err != nil {
		return nil, err
	}
	key := pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: a.key})
	return a, helper.ReplaceFile(file, string(a.pem())+string(key))
}

func newAuthority() (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "saidwho sandbox"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(authorityLasts),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalECPrivateKey(key)
	return &authority{certificate: certificate, key: private}, errors.Join(err, keyErr)
}

func (a *authority) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate})
}

// serving answers to whatever name the client asks for. Its requests are judged later.
func (a *authority) serving(dialled string) *tls.Config {
	return &tls.Config{
		DynamicRecordSizingDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			name := cmp.Or(hello.ServerName, dialled)
			if known, ok := a.issued.Load(name); ok {
				return known.(*tls.Certificate), nil
			}
			issued, err := a.issue(name)
			if err == nil {
				a.issued.Store(name, issued)
			}
			return issued, err
		},
	}
}

func (a *authority) issue(name string) (*tls.Certificate, error) {
	parent, parentErr := x509.ParseCertificate(a.certificate)
	signer, signerErr := x509.ParseECPrivateKey(a.key)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(parentErr, signerErr, err); err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{Organization: []string{"saidwho sandbox"}},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(leafLasts),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames: []string{name},
	}
	if ip := net.ParseIP(name); ip != nil {
		template.DNSNames, template.IPAddresses = nil, []net.IP{ip}
	}
	leaf, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	return &tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: key}, err
}

// trustVariables name a file of authorities, for the tools that do not read the machine's.
func trustVariables() []string {
	return []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "PIP_CERT",
		"NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO", "AWS_CA_BUNDLE", "DENO_CERT", "NIX_SSL_CERT_FILE", "CONDA_SSL_VERIFY"}
}

// machineBundle is where Debian, Fedora, SUSE or Alpine keeps its authorities.
func machineBundle() string {
	bundles := []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}
	for _, file := range bundles {
		if exists(file) {
			return file
		}
	}
	return "/etc/ssl/cert.pem"
}

func (a *authority) install(p *helper.Plan, env *environment) {
	p.Authority, p.Bundle = a.pem(), resolve(machineBundle())
	for _, name := range trustVariables() {
		env.set(name, helper.TrustFile)
	}
	// Java reads only its own store, and says so on every start if a variable names another.
	homes := []string{env.get("JAVA_HOME")}
	for _, dir := range filepath.SplitList(env.get("PATH")) {
		if exists(dir + "/java") {
			homes = append(homes, filepath.Dir(filepath.Dir(resolve(dir+"/java"))))
			break
		}
	}
	for _, home := range homes {
		for _, store := range []string{"/lib/security/cacerts", "/jre/lib/security/cacerts"} {
			if home != "" && exists(home+store) {
				p.Files[resolve(home+store)] = a.javaStore()
			}
		}
	}
}

// javaStore is a JKS file with one trusted certificate and Java's default password.
func (a *authority) javaStore() []byte {
	const magic, version, entries, trustedCertificate = 0xfeedfeed, 2, 1, 2
	big := binary.BigEndian
	text := func(data []byte, s string) []byte { return append(big.AppendUint16(data, uint16(len(s))), s...) }
	var data []byte
	for _, n := range []uint32{magic, version, entries, trustedCertificate} {
		data = big.AppendUint32(data, n)
	}
	data = text(big.AppendUint64(text(data, "saidwho"), 0), "X.509")
	data = append(big.AppendUint32(data, uint32(len(a.certificate))), a.certificate...)
	sum := sha1.Sum(append([]byte("\x00c\x00h\x00a\x00n\x00g\x00e\x00i\x00tMighty Aphrodite"), data...))
	return append(data, sum[:]...)
}

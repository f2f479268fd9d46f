package helper

import (
	"net"
	"net/netip"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// Addresses inside the walls come from 198.18.0.0/15, which is set aside for tests.
const (
	// OwnAddress is the resolver's, and the one at which git reaches our ssh.
	OwnAddress = "198.18.0.1"
	mostNames  = 60_000
)

func ownAddress() netip.Addr { return netip.MustParseAddr(OwnAddress) }

// A resolver makes up an address for every name and asks nobody, so a name carries nothing out.
type resolver struct {
	mu        sync.Mutex
	addresses map[string]netip.Addr
	names     map[netip.Addr]string
	last      netip.Addr
}

// startResolver runs in the command's network.
func startResolver() (*resolver, error) {
	conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(ownAddress(), 53)))
	if err != nil {
		return nil, err
	}
	r := &resolver{addresses: map[string]netip.Addr{}, names: map[netip.Addr]string{}, last: netip.MustParseAddr("198.19.0.0")}
	go func() {
		query := make([]byte, 1500)
		for {
			n, from, err := conn.ReadFromUDPAddrPort(query)
			if err != nil {
				return
			}
			_, _ = conn.WriteToUDPAddrPort(r.answer(query[:n]), from) // the asker tries again
		}
	}()
	return r, nil
}

func (r *resolver) answer(query []byte) []byte {
	var m dnsmessage.Message
	if m.Unpack(query) != nil || len(m.Questions) != 1 {
		return nil
	}
	question := m.Questions[0]
	m = dnsmessage.Message{
		Header:    dnsmessage.Header{ID: m.ID, Response: true, RecursionDesired: true, RecursionAvailable: true},
		Questions: m.Questions,
	}
	if question.Type == dnsmessage.TypeA {
		m.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: 60},
			Body:   &dnsmessage.AResource{A: r.addressOf(question.Name.String()).As4()},
		}}
	}
	packed, _ := m.Pack() // an empty answer is ignored
	return packed
}

func (r *resolver) addressOf(name string) netip.Addr {
	name = strings.ToLower(strings.TrimSuffix(name, "."))
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.addresses[name]; !known && len(r.names) >= mostNames {
		return ownAddress()
	} else if !known {
		r.last = r.last.Next()
		r.addresses[name], r.names[r.last] = r.last, name
	}
	return r.addresses[name]
}

// destination is HOST:PORT, with the name that the command looked up if there was one.
func (r *resolver) destination(to netip.AddrPort) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	host, known := r.names[to.Addr().Unmap()]
	if !known {
		host = to.Addr().Unmap().String()
	}
	return net.JoinHostPort(host, strconv.Itoa(int(to.Port())))
}

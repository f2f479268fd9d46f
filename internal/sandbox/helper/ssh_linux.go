package helper

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
)

// SSHAddress is where SSHProgram reaches the proxy.
const SSHAddress = OwnAddress + ":22"

// An SSHRequest is the first line on that connection. Git's own protocol follows.
type SSHRequest struct {
	Args     []string // those that git gave ssh
	Protocol string   // GIT_PROTOCOL
}

// runSSH is what git runs in place of ssh. The real one runs outside, where the keys are.
func runSSH() int {
	conn, err := net.Dial("tcp", SSHAddress)
	if err == nil {
		err = json.NewEncoder(conn).Encode(SSHRequest{os.Args[1:], os.Getenv("GIT_PROTOCOL")})
	}
	if err == nil {
		go func() {
			_, _ = io.Copy(conn, os.Stdin) // git notices a short exchange
			_ = conn.(*net.TCPConn).CloseWrite()
		}()
		_, err = io.Copy(os.Stdout, conn)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "saidwho: ssh:", err)
		return 255
	}
	return 0
}

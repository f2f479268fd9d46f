package project

import (
	"slices"
	"strconv"
	"strings"
)

const (
	// settingsFiles say which local servers a project talks to.
	settingsFiles = `.env .env.* application*.properties application*.y*ml appsettings*.json database.y*ml
		alembic.ini config.toml config.y*ml dev.exs test.exs`
	composeFiles = "compose*.y*ml docker-compose*.y*ml"
	loopback     = `(?:localhost|127\.0\.0\.1|\[::1\])`
)

var (
	localAddress = lazily(loopback + `:(\d+)\b`)
	portSetting  = lazily(`(?im)^\s*"?(?:export +)?(?:[\w.]*[_.]|pg)?port"?\s*[=:]\s*["']?(\d+)\b`)
	// A database's address may leave its usual port out.
	portlessDatabase = lazily(`\b(postgres|mysql|redis|mongodb|amqp)[\w+]*://(?:[^\s/@]*@)?` + loopback + `(?:[/\s"']|$)`)
	// As in "5433:5432", "127.0.0.1:5433:5432" and "${DB_PORT:-5433}:5432".
	publishedPort = lazily(`(?m)^\s*(?:-|ports: *\[)\s*["']?(?:[\d.]+:)?(?:\$\{\w+:?-)?(\d+)\}?:\d+|published:\s*["']?(\d+)`)
)

// Ports lists the local ports that the settings among the files name.
func Ports(files []string) (ports []int) {
	usual := map[string]string{"postgres": "5432", "mysql": "3306", "redis": "6379", "mongodb": "27017", "amqp": "5672"}
	var numbers []string
	for _, file := range files {
		if isNamed(composeFiles, file) {
			numbers = append(numbers, captures(publishedPort, Read(file))...)
		} else if isNamed(settingsFiles, file) {
			text := Read(file)
			numbers = slices.Concat(numbers, captures(localAddress, text), captures(portSetting, text))
			for _, scheme := range captures(portlessDatabase, text) {
				numbers = append(numbers, usual[scheme])
			}
		}
	}
	for _, number := range numbers {
		if port, ok := Port(number); ok && !controlsMachine(port) && !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	return ports
}

// controlsMachine reports the ports of the system's own services, the container engine and the debuggers.
// Whoever reaches one can run anything, so a project's word does not open it.
func controlsMachine(port int) bool {
	return port < 1024 || slices.Contains([]int{2375, 2376, 5005, 9222, 9229}, port)
}

// Port reads a port's number.
func Port(number string) (port int, ok bool) {
	n, err := strconv.ParseUint(number, 10, 16)
	return int(n), err == nil && n > 0
}

// IsContainerFile reports a file that tells the container engine what to run, and with which rights.
func IsContainerFile(file string) bool {
	return isNamed(composeFiles+" dockerfile* *.dockerfile containerfile*", strings.ToLower(file))
}

package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"saidwho/internal/core/value"
	"saidwho/internal/storage/store"
)

const (
	connections = 16

	// A stalled replica must not keep its locks. Every query has an index, and a plan cached while
	// a table was small must still use it. What was acknowledged must be on disk.
	settings = `SET lock_timeout = '5s'; SET idle_in_transaction_session_timeout = '15s';
		SET enable_seqscan = off; SET jit = off; SET client_encoding = 'UTF8';
		SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`
)

// configure reads the URL, with safer defaults than PostgreSQL's own.
func configure(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err == nil && lacksTLSMode(url, config) { // "prefer" lets anyone on the way read the password and change marks
		config, err = pgxpool.ParseConfig(withSetting(url, "sslmode=verify-full"))
	}
	if err != nil { // its text may hold the password
		return nil, errors.New("the database URL, or a file that it names, cannot be read; " +
			"the form is postgres://USER:PASSWORD@HOST:PORT/NAME?sslmode=MODE")
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = connections
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = callLimit / 2
	}
	if config.ConnConfig.ValidateConnect == nil && len(hosts(config)) > 1 { // the first may be a standby
		config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	config.AfterConnect = prepare
	return config, nil
}

func hosts(config *pgxpool.Config) []pgconn.FallbackConfig {
	all := []pgconn.FallbackConfig{{Host: config.ConnConfig.Host, Port: config.ConnConfig.Port}}
	for _, other := range config.ConnConfig.Fallbacks {
		all = append(all, pgconn.FallbackConfig{Host: other.Host, Port: other.Port})
	}
	return slices.Compact(all)
}

// lacksTLSMode reports a server on another machine, for which nobody has chosen a mode.
func lacksTLSMode(url string, config *pgxpool.Config) bool {
	isChosen := strings.Contains(url, "sslmode=") || os.Getenv("PGSSLMODE") != ""
	return !isChosen && slices.ContainsFunc(hosts(config), isRemote)
}

func isRemote(server pgconn.FallbackConfig) bool {
	isSocket := strings.HasPrefix(server.Host, "/") || filepath.IsAbs(server.Host)
	return !isSocket && !value.IsLoopback(server.Host)
}

func withSetting(url, setting string) string {
	switch {
	case !strings.Contains(url, "://"):
		return url + " " + setting
	case strings.Contains(url, "?"):
		return url + "&" + setting
	}
	return url + "?" + setting
}

// prepare runs on each new connection, so at least once an hour.
func prepare(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return fmt.Errorf("the database's encoding is %s; create it with ENCODING 'UTF8'", encoding)
	}
	if _, err := conn.Exec(ctx, settings); err != nil {
		return err
	}
	var theirs time.Time
	if err := conn.QueryRow(ctx, "SELECT clock_timestamp()", pgx.QueryExecModeSimpleProtocol).Scan(&theirs); err != nil {
		return err
	}
	return checkClock(time.Since(theirs))
}

// checkClock refuses a replica that would expire other replicas' grants and counters early.
func checkClock(ahead time.Duration) error {
	if ahead.Abs() > store.MaxSkew {
		return fmt.Errorf("this machine's clock is %v from the database's, and %v is the most",
			ahead.Abs().Round(time.Second), store.MaxSkew)
	}
	return nil
}

package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// PostgresURL returns the address of an empty schema in the database at $SAIDWHO_TEST_POSTGRES.
// Without that variable it skips the test.
func PostgresURL(t *testing.T) string {
	server := os.Getenv("SAIDWHO_TEST_POSTGRES")
	if server == "" {
		t.Skip("SAIDWHO_TEST_POSTGRES is not set")
	}
	conn, err := pgx.Connect(t.Context(), server)
	check(t, err)
	schema := "test_" + strings.ToLower(rand.Text())
	_, err = conn.Exec(t.Context(), "CREATE SCHEMA "+schema)
	check(t, err)
	t.Cleanup(func() {
		ctx := context.Background()
		defer conn.Close(ctx)
		_, err := conn.Exec(ctx, "DROP SCHEMA "+schema+" CASCADE")
		check(t, err)
	})
	address, err := url.Parse(server)
	check(t, err)
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return address.String()
}

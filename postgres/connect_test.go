package postgres

import (
	"testing"
	"time"
)

func TestAServerElsewhereIsVerifiedUnlessAModeIsChosen(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	for url, want := range map[string]bool{
		"postgres://db.invalid/a": true, "postgres://db.invalid/a?search_path=b": true, "host=db.invalid": true,
		"postgres://localhost,db.invalid/a": true, "postgres:///a?host=db.invalid": true,
		"postgres://db.invalid/a?sslmode=disable": false, "postgres://localhost/a": false, "postgres://[::1]/a": false, "postgres:///a?host=/run": false,
	} {
		config, err := configure(url)
		if err != nil {
			t.Fatal(err)
		}
		verifies := config.ConnConfig.TLSConfig != nil && !config.ConnConfig.TLSConfig.InsecureSkipVerify
		for _, other := range config.ConnConfig.Fallbacks {
			verifies = verifies && other.TLSConfig != nil
		}
		if verifies != want {
			t.Errorf("%s: verifies is %v", url, verifies)
		}
	}
}

func TestAWrongClockIsRefused(t *testing.T) {
	if checkClock(-time.Minute) == nil || checkClock(time.Minute) == nil || checkClock(5*time.Second) != nil {
		t.Error("want a minute refused either way, and five seconds taken")
	}
}

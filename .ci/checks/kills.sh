# shellcheck shell=bash
# Kills the service 200 times under load. The ordinary tests do it 10 times.
SAIDWHO_TEST_KILLS=200 go test -v -run '^TestKills$' ./internal/service/servicetest

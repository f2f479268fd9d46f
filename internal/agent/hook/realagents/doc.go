// Package realagents tests the hooks inside the real coding agents, each with a
// scratch home and a scripted model on loopback. The tests run when
// SAIDWHO_AGENTS names the folder of the agents' programs and SAIDWHO_BIN the
// built binary.
package realagents

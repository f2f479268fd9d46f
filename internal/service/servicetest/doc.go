// Package servicetest tests the service as its users meet it: real processes, real databases and
// HTTP. Every answer is also held to the OpenAPI document.
package servicetest

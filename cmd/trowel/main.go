// Trowel identifies, browses and converts the files of old games.
package main

import (
	"io"
	"log"
	"os"

	"github.com/trowel/trowel/internal/cli"
)

func main() {
	log.SetOutput(io.Discard) // the FLAC library logs a request to its users at some sample rates
	os.Exit(cli.Main())
}

// Trowel identifies, browses and converts the files of old games.
package main

import (
	"os"

	"github.com/trowel/trowel/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}

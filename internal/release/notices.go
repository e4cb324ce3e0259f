package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^(un)?licen[cs]e|^copying|^notice`)

// writeNotices gathers the licences of the modules in the binary, which ask to go with every copy.
func writeNotices(file string) error {
	const template = `{{if .Standard}}Go	{{.Root}}{{else if not .Module.Main}}{{.Module.Path}}	{{.Module.Dir}}{{end}}`
	list := exec.Command("go", "list", "-deps", "-f", template, "./cmd/trowel")
	list.Env = append(os.Environ(), "GOOS=windows") // which needs all the modules of the other systems, and more
	out, err := list.Output()
	if err != nil {
		return fmt.Errorf("listing the modules: %w", err)
	}
	notices, err := os.ReadFile("web/bundle/licenses.txt")
	if err != nil {
		return err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(out)))) {
		module, folder, isForeign := strings.Cut(strings.TrimSpace(line), "\t")
		if !isForeign {
			continue
		}
		texts, err := licencesIn(folder)
		if err != nil {
			return fmt.Errorf("the licence of %s: %w", module, err)
		}
		for _, text := range texts {
			notices = fmt.Appendf(notices, "==== %s\n\n%s\n", module, text)
		}
	}
	return os.WriteFile(file, notices, 0o666)
}

// licencesIn fails if there is none, since a release must not go out without one.
func licencesIn(folder string) (texts [][]byte, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !licenceName.MatchString(entry.Name()) || entry.IsDir() {
			continue
		}
		text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	if len(texts) == 0 {
		return nil, fmt.Errorf("%s has no file that is named like one", folder)
	}
	return texts, nil
}

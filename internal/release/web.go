package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// maxWebBytes bounds the static page, compressed.
const maxWebBytes = 8_000_000

// engineName is the gzipped WebAssembly. The page unpacks it itself, as many hosts would send it uncompressed, or
// refuse a file of its size. It does not end in .gz, which some hosts take as a call to unpack it on the way.
const engineName = "engine.bin"

// releaseWeb writes the viewer as a folder for any static host. It runs in the root of the checkout.
func releaseWeb(folder string) error {
	if exists(folder) && !exists(filepath.Join(folder, engineName)) {
		return fmt.Errorf("%s is in the way, and is no static page; name another folder with -o", folder)
	}
	stage, err := os.MkdirTemp("", "trowel-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	if err := errors.Join(writePage(stage), writeEngine(stage), writeNotices(filepath.Join(stage, "licenses.txt"))); err != nil {
		return err
	}
	packed, err := packTar(os.DirFS(stage))
	if err != nil {
		return err
	}
	if len(packed) > maxWebBytes {
		return fmt.Errorf("the page has %d bytes compressed, and may have %d", len(packed), maxWebBytes)
	}
	if err := errors.Join(os.RemoveAll(folder), os.CopyFS(folder, os.DirFS(stage))); err != nil {
		return err
	}
	fmt.Printf("%s (%.2f MB compressed)\n", folder, float64(len(packed))/1e6)
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// writePage lays the files that only the static page has over those that the server has too.
func writePage(stage string) error {
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	both, _ := filepath.Glob("web/bundle/*.*")
	own, _ := filepath.Glob("web/bundle/_static/*.*")
	if len(own) == 0 {
		return fmt.Errorf("web/bundle/_static: %w", fs.ErrNotExist)
	}
	glue := filepath.Join(strings.TrimSpace(string(goRoot)), "lib", "wasm", "wasm_exec.js") // it must match the compiler
	for _, file := range slices.Concat(both, own, []string{glue, "LICENSE"}) {
		if err := copyInto(stage, file); err != nil {
			return err
		}
	}
	return nil
}

// coldPackages do little of the page's work, and are a smaller download when compiled without inlining.
var coldPackages = []string{
	"net/...", "mime/...", "crypto/tls", "crypto/x509", "encoding/xml", "encoding/asn1", "debug/...", "math/big",
	"go.starlark.net/syntax", "go.starlark.net/resolve", "go.starlark.net/internal/compile",
	".", "./internal/server", "./internal/convert", "./internal/edit/...", "./internal/export", "./internal/importer",
	"./internal/verify", "./internal/translate", "./internal/hostfs", "./internal/analysis/disasm/...",
	"./internal/interchange/gltf", "./internal/formats/described", "./internal/formats/aitd/...",
	"./internal/formats/ta/bos", "./internal/formats/ta/cob", "./internal/formats/ta/mod",
}

func writeEngine(stage string) error {
	file := filepath.Join(stage, engineName)
	var withoutInlining []string
	for _, packages := range coldPackages {
		withoutInlining = append(withoutInlining, "-gcflags="+packages+"=-l")
	}
	if err := compile("js", "wasm", "./internal/wasm", file, withoutInlining...); err != nil {
		return err
	}
	engine, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // fails only for a level that does not exist
	packer.Write(engine)
	return errors.Join(packer.Close(), os.Remove(file), os.WriteFile(file, packed.Bytes(), 0o666))
}

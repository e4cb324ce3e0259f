// Release builds the archives of a release, with their checksums, and the static page:
//
//	go run ./internal/release [-o dist] [OS/ARCH ...] [web]
package main

import (
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var everything = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64", "web"}

func main() {
	log.SetFlags(0)
	folder := flag.String("o", "dist", "the output `folder`")
	flag.Parse()
	wanted := flag.Args()
	if len(wanted) == 0 {
		wanted = everything
	}
	var err error
	if i := slices.Index(wanted, "web"); i >= 0 {
		wanted = slices.Delete(wanted, i, i+1)
		err = releaseWeb(filepath.Join(*folder, "web"))
	}
	if err == nil && len(wanted) > 0 {
		err = releaseArchives(*folder, wanted)
	}
	if err != nil {
		log.Fatal("release: ", err)
	}
}

func releaseArchives(folder string, platforms []string) error {
	stage, err := os.MkdirTemp("", "trowel-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	if err := writeManual(stage); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		name, archive, err := build(stage, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(folder, name), archive, 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(folder, name))
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums, 0o666)
}

// build adds a platform's binary to the stage for as long as it takes to pack it.
func build(stage, platform string) (name string, archive []byte, err error) {
	system, arch, _ := strings.Cut(platform, "/")
	binary, pack, ending := filepath.Join(stage, "trowel"), packTar, ".tar.gz"
	if system == "windows" {
		binary, pack, ending = binary+".exe", packZip, ".zip"
	}
	defer os.Remove(binary)
	if err := compile(system, arch, "./cmd/trowel", binary); err != nil {
		return "", nil, err
	}
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return "", nil, err
	}
	archive, err = pack(os.DirFS(stage))
	return fmt.Sprintf("trowel_%s_%s_%s%s", strings.Trim(info.Main.Version, "()"), system, arch, ending), archive, err
}

func compile(system, arch, program, binary string, flags ...string) error {
	args := append([]string{"build", "-buildvcs=true", "-trimpath", "-ldflags=-s -w", "-o", binary}, flags...)
	cmd := exec.Command("go", append(args, program)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"), os.Stderr
	return cmd.Run()
}

func copyInto(folder, file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, filepath.Base(file)), data, 0o666)
}

package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/server"
)

// usualAddress is tried first, so that bookmarks outlast a run.
const usualAddress = "127.0.0.1:8330"

func (a *app) serveCommand() *cobra.Command {
	var address string
	var noOpen bool
	cmd := &cobra.Command{
		Use:               "serve [PATH]",
		Short:             "Browse and play a disc, an archive or a folder in the browser",
		Long:              "Serve prints an address and opens it in the browser. With no path it shows the sample disc. Ctrl-C stops it.",
		Example:           "  trowel serve game.chd\n  trowel serve games --no-open --listen 127.0.0.1:9000",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completePath,
		RunE:              a.run(func(ctx context.Context, paths []string) error { return a.serve(ctx, paths, address, !noOpen) }),
	}
	cmd.Flags().StringVar(&address, "listen", "", "listen on `HOST:PORT` (default "+usualAddress+", or a free port if that is taken)")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "do not open a browser")
	return cmd
}

func (a *app) serve(ctx context.Context, paths []string, address string, browse bool) error {
	set, err := a.settings()
	if err != nil {
		return err
	}
	if len(paths) > 0 {
		if err := moveTemporaryFilesOut(paths[0]); err != nil {
			return err
		}
	}
	t, err := trowel.NewTree(trowel.Options{With: a.with, Using: a.using, Set: set, RaiseLimits: a.raiseLimits, Confined: true})
	if err != nil {
		return err
	}
	defer t.Close()
	root, err := a.servedRoot(t, paths)
	if err != nil {
		return err
	}
	listener, err := listen(address)
	if err != nil {
		return err
	}
	options := server.Options{Settings: set}
	if len(paths) > 0 {
		options.Identity, _ = filepath.Abs(paths[0]) // without it, the name and size stand in
	}
	bound := listener.Addr().(*net.TCPAddr)
	url := "http://" + bound.String() + "/"
	if !bound.IP.IsLoopback() {
		given, _, _ := net.SplitHostPort(address)
		machine, _ := os.Hostname()
		options.Hosts = []string{given, machine, machine + ".local"}
		a.warn(bound.String(), "anyone who can reach this address can read all that is served")
	}
	if bound.IP.IsUnspecified() {
		url = "http://localhost:" + strconv.Itoa(bound.Port) + "/"
	}
	handler := server.New(root, options)
	defer handler.Close()
	viewer := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx }}
	failed := make(chan error, 1)
	go func() { failed <- viewer.Serve(listener) }()
	a.announce(root, url, browse)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// Handlers get a moment to remove their temporary files.
	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	viewer.Shutdown(grace)
	return nil
}

func (a *app) servedRoot(t *trowel.Tree, paths []string) (*trowel.Node, error) {
	if len(paths) > 0 {
		return a.open(t, paths[0])
	}
	var disc bytes.Buffer
	err := trowel.WriteSample(&disc)
	return t.OpenReader("sample.iso", bytes.NewReader(disc.Bytes()), int64(disc.Len())), err
}

func listen(address string) (net.Listener, error) {
	if address != "" {
		if _, _, err := net.SplitHostPort(address); err != nil {
			return nil, wrongCall("--listen takes HOST:PORT, such as %s, not %q", usualAddress, address)
		}
		return net.Listen("tcp", address)
	}
	if listener, err := net.Listen("tcp", usualAddress); err == nil {
		return listener, nil
	}
	return net.Listen("tcp", "127.0.0.1:0")
}

// moveTemporaryFilesOut sees to it that nothing is written in a served folder, not even by a library or by ffmpeg.
func moveTemporaryFilesOut(served string) error {
	if !trowel.Within(served, os.TempDir()) {
		return nil
	}
	variable := "TMPDIR"
	if runtime.GOOS == "windows" {
		variable = "TMP"
	}
	cache, err := os.UserCacheDir()
	if err != nil || trowel.Within(served, cache) || trowel.Within(served, filepath.Dir(cache)) {
		return wrongCall("%s holds the folder for temporary files; serve a folder inside it, or set %s to one outside", served, variable)
	}
	return errors.Join(os.MkdirAll(cache, 0o700), os.Setenv(variable, cache))
}

func (a *app) announce(root *trowel.Node, url string, browse bool) {
	if a.json {
		a.printJSON(map[string]string{"url": url})
	} else {
		fmt.Fprintln(a.stdout, url)
	}
	if !a.quiet {
		a.say("Showing %s. Press Ctrl-C to stop.", root.Name())
	}
	if !browse {
		return
	}
	opener := exec.Command("xdg-open", url)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", url)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	}
	go func() {
		if err := opener.Run(); err != nil {
			a.warn(url, fmt.Sprintf("open it yourself, as no browser could be started: %v", err))
		}
	}()
}

package convert

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/spool"
)

// The keys of the two lists.
const (
	assetsKey  = "assets"
	earlierKey = "earlier"
)

var errNoManifest = errors.New("not a manifest of Trowel's")

// ReadManifest reads a manifest of any version up to this one.
func ReadManifest(r io.Reader) (m *Manifest, err error) {
	m = new(Manifest)
	m.Version, err = scanManifest(r, func(asset *Asset, earlier bool) error {
		if earlier {
			m.Earlier = append(m.Earlier, asset)
		} else {
			m.Assets = append(m.Assets, asset)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// scanManifest passes on one record at a time.
func scanManifest(r io.Reader, take func(asset *Asset, earlier bool) error) (version int, err error) {
	in := json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	listed := false
	err = within(in, '{', func() error {
		key, err := in.Token()
		switch {
		case err != nil:
			return err
		case key == "version":
			return in.Decode(&version)
		case key != assetsKey && key != earlierKey || version > manifestVersion:
			return in.Decode(new(json.RawMessage))
		}
		listed = listed || key == assetsKey
		return within(in, '[', func() error {
			asset := new(Asset)
			if err := in.Decode(asset); err != nil {
				return err
			}
			if asset.Path == "" || len(asset.Made) != len(asset.Outputs) {
				return errors.New("an asset is incomplete")
			}
			return take(asset, key == earlierKey)
		})
	})
	switch {
	case version > manifestVersion:
		return 0, fmt.Errorf("a manifest of version %d, from a later Trowel than this", version)
	case err != nil:
		return 0, fmt.Errorf("%w: %w", errNoManifest, err)
	case version < 1 || !listed:
		return 0, errNoManifest
	}
	return version, nil
}

// within calls read for each element of a JSON object or array.
func within(in *json.Decoder, open json.Delim, read func() error) error {
	token, err := in.Token()
	if err == nil && token != open {
		err = fmt.Errorf("%v stands where %v should", token, open)
	}
	for err == nil && in.More() {
		err = read()
	}
	if err == nil {
		_, err = in.Token()
	}
	return err
}

// A manifestDraft gives each asset a line, which suits grep and diff.
type manifestDraft struct {
	text      spool.Spool
	w         *bufio.Writer
	key       string
	separator string
}

func newManifestDraft() *manifestDraft {
	d := &manifestDraft{key: assetsKey}
	d.w = bufio.NewWriter(&d.text)
	fmt.Fprintf(d.w, "{\"version\": %d,\n%q: [", manifestVersion, d.key)
	return d
}

func (d *manifestDraft) add(key string, asset *Asset) {
	if key != d.key {
		fmt.Fprintf(d.w, "\n],\n%q: [", key)
		d.key, d.separator = key, ""
	}
	line, _ := json.Marshal(asset) // strings and numbers cannot fail
	fmt.Fprintf(d.w, "%s\n%s", d.separator, line)
	d.separator = ","
}

// finish ends the draft, and writes it out.
func (d *manifestDraft) finish(out io.WriteSeeker) error {
	d.w.WriteString("\n]}\n")
	if err := d.w.Flush(); err != nil {
		return err
	}
	return hostfs.Copy(out, d.text.Reader())
}

// Package unitscript holds the formats of Total Annihilation's unit scripts, compiled and as source.
package unitscript

import (
	"fmt"
	"io"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/internal/formats/ta/bos"
	"github.com/trowel/trowel/internal/formats/ta/cob"
	"github.com/trowel/trowel/media"
)

// COB is a compiled script. Its text is a listing, and it goes to BOS and back.
var COB = &format.Format{
	ID:       "ta-cob",
	Title:    "Total Annihilation unit script (COB)",
	Kind:     media.KindText,
	Evidence: format.Verified,
	Options:  options,
	Probe:    cob.Probe,
	Describe: describe,
	Parts:    format.OnePart(decode),
	Targets:  []format.Target{{ID: "bos", Title: "BOS source, which compiles to the same code", Write: writeSource}},
	Write:    format.Writers{Encode: format.EncodeOne(encode), Editable: []string{"bos"}},
}

// BOS is a script's source, which is read and written as any text.
var BOS = &format.Format{
	ID:       "ta-bos",
	Title:    "Total Annihilation unit script source (BOS)",
	Kind:     media.KindText,
	Evidence: format.Verified,
	Options:  text.Format.Options,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(text.Looks(src.Head()) && src.HasEnding(".bos"), format.Likely)
	},
	Parts: text.Format.Parts,
	Write: text.Format.Write,
}

const auto = "auto"

var (
	linearOption = format.Option{Key: bos.LinearKey, Default: auto,
		Help: "what [1] stands for in BOS; auto is 163840, and some Spring mods have 65536"}
	angleOption = format.Option{Key: bos.AngleKey, Default: auto,
		Help: "what <1> stands for in BOS; auto is 65536/360, or 182 for Scriptor, and in decompiling whichever gives rounder angles"}

	options = []format.Option{linearOption, angleOption,
		{Key: bos.DialectKey, Help: "whose code BOS compiles to; c groups operators as C does, and warns where Scriptor would not",
			Default: string(bos.C), Choices: []string{string(bos.C), string(bos.Cavedog), string(bos.Scriptor)}, ForWriting: true},
		{Key: bos.VersionKey, Help: "the version of a compiled script; auto is 6 if it plays sounds, and otherwise 4",
			Default: auto, Choices: []string{auto, "4", "6"}, ForWriting: true},
	}
)

// chosen returns those of the options that are not at their default.
func chosen(value func(format.Option) string, among ...format.Option) (o bos.Options, err error) {
	for _, option := range among {
		if v := value(option); v != option.Default && err == nil {
			err = o.Set(option.Key, v)
		}
	}
	return o, err
}

func describe(src *format.Source) (format.Facts, error) {
	p, err := cob.Read(src)
	if err != nil {
		return nil, err
	}
	return format.Facts{"version": p.Version, "scripts": len(p.Scripts), "pieces": len(p.Pieces), "statics": p.Statics}, nil
}

func read(src *format.Source) (*cob.Program, bos.Options, error) {
	o, err := chosen(src.Option, linearOption, angleOption)
	if err != nil {
		return nil, o, err
	}
	o.Limits = src.Limits()
	p, end, err := cob.ReadToEnd(src)
	if err == nil {
		src.EndsAt(end)
	}
	return p, o, err
}

func decode(src *format.Source) (*media.Text, error) {
	p, o, err := read(src)
	if err != nil {
		return nil, err
	}
	listing := p.Listing(src.Warn)
	source, err := bos.Decompile(p, o)
	if err != nil {
		source = withoutSource(listing, err)
	}
	return &media.Text{Content: listing, Source: source}, nil
}

func writeSource(src *format.Source, out format.Output) error {
	p, o, err := read(src)
	if err != nil {
		return err
	}
	source, err := bos.Decompile(p, o)
	if err != nil {
		src.Warn("it has no BOS, so the file holds its listing: %v", err)
		source = withoutSource(p.Listing(src.Warn), err)
	}
	return out.File(".bos", func(w io.WriteSeeker) error {
		_, err := io.WriteString(w, source)
		return err
	})
}

// withoutSource stands in for BOS. Its #error keeps it from being compiled to an empty script.
func withoutSource(listing string, reason error) string {
	var out strings.Builder
	fmt.Fprintf(&out, "// This script has no BOS: %v.\n#error \"this is a listing, which cannot be compiled\"\n\n", reason)
	for line := range strings.Lines(listing) {
		out.WriteString(strings.TrimSpace("// "+line) + "\n")
	}
	return out.String()
}

package boot_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/boot"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/internal/testkit/signer"
)

func unsignedDisc() []byte {
	files := signer.SystemFiles()
	files["BannerScreen"] = bytes.Repeat([]byte("banner"), 10000)
	files["LaunchMe"] = slices.Concat(make([]byte, 40000), []byte("program"), make([]byte, 40000))
	var members []format.Member
	for _, path := range slices.Sorted(maps.Keys(files)) {
		members = append(members, format.MemberOf(path, files[path]))
	}
	var image bytes.Buffer
	if err := opera.Write(&image, members); err != nil {
		panic(err)
	}
	return image.Bytes()
}

func discOf(image []byte) boot.Disc {
	return boot.Disc{Data: io.NewSectionReader(bytes.NewReader(image), 0, int64(len(image)))}
}

func check(t *testing.T, image []byte) boot.Report {
	return testkit.Must(boot.Check(t.Context(), discOf(image)))
}

// faultsOf gives what verify finds wrong with the boot checks, with the names of the files.
func faultsOf(t *testing.T, image []byte) string {
	v := &format.Verifying{Context: t.Context()}
	opera.Format.Verify.Whole(v, testkit.Source("a.iso", image))
	var faults []boot.Finding
	for _, f := range v.Findings {
		if f.Check == "boot" && f.Verdict == format.Wrong {
			faults = append(faults, boot.Finding{Text: f.Text, Files: f.Files})
		}
	}
	return fmt.Sprint(faults)
}

func TestAFlippedBitIsFoundAndItsFileNamed(t *testing.T) {
	signed := unsignedDisc()
	signer.Sign(signed, true)
	if report := check(t, signed); !report.Valid() || len(report.With(format.Good)) != 7 {
		t.Fatalf("a signed disc gives %v", report)
	}
	for content, want := range map[string]string{
		"program":      "do not match the disc's digests (LaunchMe)",
		"bannerbanner": "the signature of the banner does not match (BannerScreen)",
		"osososos":     "the signature of the operating system does not match (System/Kernel/os_code)",
		"miscmisc":     "the signature of the miscellaneous code does not match (System/Kernel/misc_code)",
		"bootboot":     "the signature of the boot code does not match (System/Kernel/boot_code)",
		"CD-ROM":       "the signature of the label, the ROM tags and the boot code does not match (Disc label, ",
	} {
		image := slices.Clone(signed)
		image[bytes.Index(image, []byte(content))] ^= 1
		if got := faultsOf(t, image); check(t, image).Valid() || !strings.Contains(got, want) {
			t.Errorf("a bit in %q gives %v, want %q", content, got, want)
		}
	}
}

func TestWhatCannotBeCheckedIsSaidAndIsNoFault(t *testing.T) {
	noDigests, m2, noTags := unsignedDisc(), unsignedDisc(), unsignedDisc()
	signer.Sign(noDigests, false)
	m2[7] |= 1
	clear(noTags[2048:4096])
	for want, image := range map[string][]byte{
		"no table of digests": noDigests, "not signed": unsignedDisc(), "M2": m2, "no ROM tags": noTags,
	} {
		report := check(t, image)
		if len(report.With(format.Wrong)) > 0 || !strings.Contains(fmt.Sprint(report.With(format.Unchecked)), want) {
			t.Errorf("the findings are %v, want %q", report.Findings, want)
		}
		if report.Valid() != (want == "no table of digests") {
			t.Errorf("%s: valid is %v", want, report.Valid())
		}
	}
}

func FuzzCheck(f *testing.F) {
	image := unsignedDisc()
	signer.Sign(image, true)
	f.Add(image[:132], image[2048:2048+400])
	f.Fuzz(func(t *testing.T, label, tags []byte) {
		image := slices.Clone(image)
		copy(image[:2048], label)
		copy(image[2048:4096], tags)
		if _, err := boot.Check(t.Context(), discOf(image)); err != nil {
			t.Error(err)
		}
	})
}

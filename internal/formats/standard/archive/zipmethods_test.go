package archive

import (
	"archive/zip"
	"bytes"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/trowel/trowel/internal/codec/implode"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

var zippedText = []byte(strings.Repeat("long text, ", 3000))

func zipped(method uint16, packed []byte, crc uint32) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	testkit.Must(w.CreateRaw(&zip.FileHeader{Name: "a", Method: method, CRC32: crc,
		CompressedSize64: uint64(len(packed)), UncompressedSize64: uint64(len(zippedText))})).Write(packed)
	w.Close()
	return file.Bytes()
}

func zipsByMethod(t testing.TB) map[string][]byte {
	imploded, _ := implode.Encode(zippedText)
	files := map[string][]byte{
		"implode": zipped(6, imploded, crc32.ChecksumIEEE(zippedText)),
		"zstd":    zipped(93, testkit.Must(zstd.NewWriter(nil)).EncodeAll(zippedText, nil), crc32.ChecksumIEEE(zippedText)),
	}
	for _, method := range []string{"BZip2", "Deflate64", "LZMA", "LZMA:eos=off"} {
		path := filepath.Join(t.TempDir(), "a.zip")
		testkit.Run(t, "7z", "a", "-tzip", "-m0="+method, path, testkit.Write(t, t.TempDir(), "a", zippedText))
		files[method] = testkit.Must(os.ReadFile(path))
	}
	return files
}

func TestEveryZipMethod(t *testing.T) {
	unzipped := func(file []byte) (string, error) {
		var got strings.Builder
		err := testkit.Must(Zip.Members(testkit.Source("a.zip", file)))[0].CopyTo(&got)
		return got.String(), err
	}
	for method, file := range zipsByMethod(t) {
		if got, err := unzipped(file); err != nil || got != string(zippedText) {
			t.Errorf("%s gives other bytes: %v", method, err)
		}
	}
	imploded, _ := implode.Encode(zippedText)
	_, err := unzipped(zipped(6, imploded, 1))
	testkit.WantError(t, err, fault.ErrDamaged, "its CRC is", "not the stated 00000001")
	_, err = unzipped(zipped(zip.Store, zippedText, 0))
	testkit.WantError(t, err, fault.ErrDamaged, "its CRC is", "not the stated 00000000")
	_, err = unzipped(zipped(98, imploded, 1))
	testkit.WantError(t, err, fault.ErrUnsupported, "method 98 (PPMd)")
}

func FuzzZipMethods(f *testing.F) {
	files := zipsByMethod(f)
	var seeds [][]byte
	for _, method := range slices.Sorted(maps.Keys(files)) {
		seeds = append(seeds, files[method])
	}
	testkit.Fuzz(f, Zip, seeds...)
}

package archive

import (
	"archive/zip"
	"bytes"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/trowel/trowel/internal/codec/implode"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

func TestEveryZipMethod(t *testing.T) {
	want := []byte(strings.Repeat("long text, ", 3000))
	unzipped := func(file []byte) (string, error) {
		var got strings.Builder
		err := testkit.Must(Zip.Members(testkit.Source("a.zip", file)))[0].CopyTo(&got)
		return got.String(), err
	}
	zipped := func(method uint16, packed []byte, crc uint32) []byte {
		var file bytes.Buffer
		w := zip.NewWriter(&file)
		testkit.Must(w.CreateRaw(&zip.FileHeader{Name: "a", Method: method, CRC32: crc,
			CompressedSize64: uint64(len(packed)), UncompressedSize64: uint64(len(want))})).Write(packed)
		w.Close()
		return file.Bytes()
	}
	imploded, _ := implode.Encode(want)
	files := map[string][]byte{
		"implode": zipped(6, imploded, crc32.ChecksumIEEE(want)),
		"zstd":    zipped(93, testkit.Must(zstd.NewWriter(nil)).EncodeAll(want, nil), crc32.ChecksumIEEE(want)),
	}
	for _, method := range []string{"BZip2", "LZMA", "LZMA:eos=off"} {
		path := filepath.Join(t.TempDir(), "a.zip")
		testkit.Run(t, "7z", "a", "-tzip", "-m0="+method, path, testkit.Write(t, t.TempDir(), "a", want))
		files[method] = testkit.Must(os.ReadFile(path))
	}
	for method, file := range files {
		if got, err := unzipped(file); err != nil || got != string(want) {
			t.Errorf("%s gives other bytes: %v", method, err)
		}
	}
	_, err := unzipped(zipped(6, imploded, 1))
	testkit.WantError(t, err, fault.ErrDamaged, "checksum")
	_, err = unzipped(zipped(9, imploded, 1))
	testkit.WantError(t, err, fault.ErrUnsupported, "method 9")
}

package trowel_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"testing/fstest"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/sample"
	"github.com/trowel/trowel/media"
)

// sampleDisc stands in for tree.Open("game.chd").
func sampleDisc(tree *trowel.Tree) *trowel.Node {
	var image bytes.Buffer
	if err := sample.Write(&image); err != nil {
		log.Fatal(err)
	}
	return tree.OpenReader("demo.iso", bytes.NewReader(image.Bytes()), int64(image.Len()))
}

func ExampleConvert() {
	tree, err := trowel.NewTree(trowel.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer tree.Close()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	options := trowel.ConvertOptions{To: []string{"wav"}}
	report, err := trowel.Convert(context.Background(), []*trowel.Node{sampleDisc(tree)}, dir, options)
	if err != nil {
		log.Fatal(err)
	}
	for _, asset := range report.Assets {
		if asset.Format == "aiff" {
			fmt.Println(asset.Path, asset.Outputs)
		}
	}
	// Output:
	// demo.iso/Sounds/theme.aifc [Sounds/theme.aifc.wav]
	// demo.iso/Sounds/coin.aifc [Sounds/coin.aifc.wav]
}

func ExampleNode_Identify() {
	tree, err := trowel.NewTree(trowel.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer tree.Close()

	node, err := sampleDisc(tree).Open("screens/TITLE.IMAG")
	if err != nil {
		log.Fatal(err)
	}
	info, err := node.Identify()
	fmt.Println(info.Path, info.Format, info.Facts["width"], err)
	// Output: demo.iso/Screens/title.imag imag 320 <nil>
}

func ExamplePart_Decode() {
	tree, err := trowel.NewTree(trowel.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer tree.Close()

	node, err := sampleDisc(tree).Open("Art/coin.anim")
	if err != nil {
		log.Fatal(err)
	}
	parts, err := node.Parts()
	if err != nil {
		log.Fatal(err)
	}
	decoded, err := parts[0].Decode()
	if picture, ok := decoded.(*media.Picture); ok {
		fmt.Println(len(picture.Frames), picture.Bounds(), picture.Frames[0].Duration, err)
	}
	// Output: 16 (0,0)-(64,64) 66.666666ms <nil>
}

func ExampleEdits() {
	tree, err := trowel.NewTree(trowel.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer tree.Close()
	ctx := context.Background()

	// Any fs.FS will do, such as files that a browser has handed over.
	files := fstest.MapFS{"Hello.txt": {Data: []byte("Hello, world.\n")}}
	hello, err := tree.OpenFS(files, "Hello.txt")
	if err != nil {
		log.Fatal(err)
	}
	edits, err := trowel.NewEdits(sampleDisc(tree)).Apply(ctx,
		trowel.Edit{Action: trowel.ActionAdd, Path: "Notes/Hello.txt", With: hello},
		trowel.Edit{Action: trowel.ActionRemove, Path: "Movies"})
	if err != nil {
		log.Fatal(err)
	}
	added, err := edits.Open("Notes/Hello.txt")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(added.Path(), added.Format())

	keep := func(name string, content *io.SectionReader) error {
		fmt.Println("saved", name)
		return nil
	}
	if _, err := edits.Save(ctx, "patched.iso", trowel.WriteOptions{Put: keep}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// demo.iso/Notes/Hello.txt text
	// saved patched.iso
}

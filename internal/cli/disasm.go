package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

// A disassembling is what the flags of disasm ask for.
type disassembling struct {
	*app
	pseudo, namesOnly bool
	functions         []string
}

func (a *app) disasmCommand() *cobra.Command {
	d := &disassembling{app: a}
	cmd := &cobra.Command{
		Use:   "disasm PATH",
		Short: "List an executable as assembly or as pseudocode",
		Long: `Disasm tells an executable's code from its data, and lists it with its functions, imports,
system calls, strings and cross-references named.`,
		Example: `  trowel disasm --pseudo game.iso/LaunchMe
  trowel disasm --list game.iso/LaunchMe
  trowel disasm -f sub_1f0 game.iso/LaunchMe`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePath,
		RunE:              a.runOnNodes(d.run),
	}
	cmd.Flags().BoolVar(&d.pseudo, "pseudo", false, "give the functions in the manner of C")
	cmd.Flags().BoolVarP(&d.namesOnly, "list", "l", false, "only name the functions, data and imports")
	cmd.Flags().StringArrayVarP(&d.functions, "function", "f", nil, "list only the function with this `NAME`, or at this address in hex")
	return cmd
}

func (d *disassembling) run(ctx context.Context, nodes []*trowel.Node) error {
	listing, err := nodes[0].Disassemble()
	if listing == nil {
		return err
	}
	d.fail(err)
	blocks, err := chooseBlocks(listing, d.functions, nodes[0].Path())
	if err != nil {
		return err
	}
	list := func(b trowel.Block) listedBlock {
		switch {
		case d.namesOnly:
			return listedBlock{Block: b}
		case d.pseudo:
			return listedBlock{b, listing.Pseudocode(b)}
		}
		return listedBlock{b, listing.Assembly(b)}
	}
	defer d.buffered()()
	return inOrder(ctx, d.workers, blocks, list, d.print)
}

func (d *disassembling) print(b listedBlock) error {
	switch {
	case d.json:
		return d.printJSON(b)
	case d.namesOnly:
		_, err := fmt.Fprintf(d.stdout, "%8x  %7d  %-8s  %s\n", b.Address, b.Size, b.Kind, b.Name)
		return err
	}
	return d.printBlock(b, d.pseudo && b.Kind == "function")
}

func chooseBlocks(listing *trowel.Listing, wanted []string, path string) (blocks []trowel.Block, err error) {
	if len(wanted) == 0 {
		return listing.Blocks(), nil
	}
	for _, name := range wanted {
		block, found := listing.Find(name)
		if !found {
			return nil, wrongCall("%s has no function %q; --list names them", path, name)
		}
		blocks = append(blocks, block)
	}
	return blocks, nil
}

type listedBlock struct {
	trowel.Block
	Lines []trowel.Line `json:"lines,omitempty"`
}

// printBlock leaves out the columns of addresses and bytes if bare.
func (a *app) printBlock(block listedBlock, bare bool) error {
	text := make([]byte, 0, 512)
	for _, line := range block.Lines {
		if len(text) > cap(text)/2 {
			if _, err := a.stdout.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
		if !bare && line.Text[0] == ' ' {
			text = appendColumns(text, line)
		}
		text = append(append(text, line.Text...), '\n')
	}
	if block.Kind != "import" {
		text = append(text, '\n')
	}
	_, err := a.stdout.Write(text)
	return err
}

// appendColumns gives what the layout "%8x  %-8s" would, in a fraction of the time.
func appendColumns(text []byte, line trowel.Line) []byte {
	const blank = "        "
	var room [len(blank)]byte
	address := strconv.AppendUint(room[:0], uint64(line.Address), 16)
	text = append(text, blank[len(address):]...)
	text = append(text, address...)
	text = append(text, "  "...)
	text = append(text, line.Bytes...)
	return append(text, blank[len(line.Bytes):]...)
}

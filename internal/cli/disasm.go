package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) disasmCommand() *cobra.Command {
	var pseudo, list bool
	var wanted []string
	cmd := &cobra.Command{
		Use:   "disasm PATH",
		Short: "List an executable as assembly or as pseudocode",
		Long: `Disasm tells an executable's code from its data, and lists it with its functions, imports,
system calls, strings and cross-references named.`,
		Example:           "  trowel disasm --pseudo game.iso/LaunchMe\n  trowel disasm --list game.iso/LaunchMe\n  trowel disasm -f sub_1f0 game.iso/LaunchMe",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePath,
		RunE: a.runOnNodes(func(ctx context.Context, nodes []*trowel.Node) error {
			listing, err := nodes[0].Disassemble()
			if listing == nil {
				return err
			}
			a.fail(err)
			blocks, err := chooseBlocks(listing, wanted, nodes[0].Path())
			if err != nil {
				return err
			}
			lines := listing.Assembly
			if list {
				lines = func(trowel.Block) []trowel.Line { return nil }
			} else if pseudo {
				lines = listing.Pseudocode
			}
			defer a.buffered()()
			return inOrder(ctx, a.workers, blocks, func(b trowel.Block) listedBlock { return listedBlock{b, lines(b)} },
				func(b listedBlock) error {
					switch {
					case a.json:
						return a.printJSON(b)
					case list:
						_, err := fmt.Fprintf(a.stdout, "%8x  %7d  %-8s  %s\n", b.Address, b.Size, b.Kind, b.Name)
						return err
					}
					return a.printBlock(b, pseudo && b.Kind == "function")
				})
		}),
	}
	cmd.Flags().BoolVar(&pseudo, "pseudo", false, "give the functions in the manner of C")
	cmd.Flags().BoolVarP(&list, "list", "l", false, "only name the functions, data and imports")
	cmd.Flags().StringArrayVarP(&wanted, "function", "f", nil, "list only the function with this `NAME`, or at this address in hex")
	return cmd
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
	const spaces = "                    "
	text := make([]byte, 0, 512)
	for _, line := range block.Lines {
		if len(text) > cap(text)/2 {
			if _, err := a.stdout.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
		if !bare && line.Text[0] == ' ' {
			var room [8]byte
			address := strconv.AppendUint(room[:0], uint64(line.Address), 16)
			text = append(append(append(text, spaces[:8-len(address)]...), address...), "  "...)
			text = append(append(text, line.Bytes...), spaces[:8-len(line.Bytes)]...)
		}
		text = append(append(text, line.Text...), '\n')
	}
	if block.Kind != "import" {
		text = append(text, '\n')
	}
	_, err := a.stdout.Write(text)
	return err
}

package trowel

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/analysis/disasm"
	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/fault"
)

// HasCode reports whether the node is an executable, which Disassemble takes.
func (n *Node) HasCode() bool {
	f := n.node.Identify().Format
	return f != nil && f.Program != nil
}

// A Listing is an executable whose code has been told from its data. It is safe for concurrent use, and outlives the Tree.
type Listing struct{ listing *disasm.Listing }

// Disassemble loads an executable and finds its functions. Of a damaged file it may give a listing together with the error.
func (n *Node) Disassemble() (listing *Listing, err error) {
	defer func() { err = n.node.Fail(err) }()
	defer fault.Guard(&err)
	if identity := n.node.Identify(); !n.HasCode() {
		return nil, fault.Join(identity.Err, fault.Unsupported("its format is %s, which holds no code that Trowel can list", identity.ID()))
	}
	loaded, err := n.node.Identify().Format.Program(n.node.Source())
	if loaded != nil {
		listing = &Listing{disasm.New(loaded)}
	}
	return listing, fault.Join(n.node.Err(), err)
}

// A Block is a piece of a Listing. Every address of the program lies in one.
type Block struct {
	Name string `json:"name"`
	// Kind is "function", which includes the constants after its code, "data" or "import".
	Kind    string `json:"kind"`
	Address uint32 `json:"address"`
	Size    uint32 `json:"size"`
}

// Blocks returns the functions, the data and the imports, in the order of their addresses.
func (l *Listing) Blocks() []Block {
	blocks := make([]Block, len(l.listing.Blocks()))
	for i, b := range l.listing.Blocks() {
		blocks[i] = Block(b)
	}
	return blocks
}

// BlockAt returns the block that holds an address, such as a Link's.
func (l *Listing) BlockAt(address uint32) (Block, bool) {
	b, ok := l.listing.BlockAt(address)
	return Block(b), ok
}

// Find returns the block with a name, or the one that holds an address given in hex.
func (l *Listing) Find(nameOrAddress string) (Block, bool) {
	if address, ok := l.listing.Find(nameOrAddress); ok {
		return l.BlockAt(address)
	}
	return Block{}, false
}

// A Line is one line of assembly or pseudocode.
type Line struct {
	// Address is that of the instruction or data that the line comes from. Several lines may share one.
	Address uint32 `json:"address"`
	// Bytes holds, in hex, the first four or fewer bytes that a line of assembly stands for.
	Bytes string `json:"bytes,omitempty"`
	// Text is printable ASCII, indented with spaces.
	Text  string `json:"text"`
	Links []Link `json:"links,omitempty"`
}

// A Link says that Text[Start:End] of its Line names an address. A line's links are in order and do not overlap.
type Link struct {
	Start   int    `json:"start"`
	End     int    `json:"end"`
	Address uint32 `json:"address"`
}

// Assembly lists one of the Listing's blocks in GNU syntax.
func (l *Listing) Assembly(b Block) []Line { return l.lines(b, l.listing.Assembly) }

// Pseudocode lists a function in the manner of C, and any other block as Assembly does.
// Its wording may improve from one release to the next.
func (l *Listing) Pseudocode(b Block) (lines []Line) {
	var err error
	defer func() {
		if err != nil {
			lines = append([]Line{{Address: b.Address, Text: "// stays assembly: " + strconv.QuoteToASCII(err.Error())}}, l.Assembly(b)...)
		}
	}()
	defer fault.Guard(&err)
	return l.lines(b, l.listing.Pseudocode)
}

func (l *Listing) lines(b Block, list func(disasm.Block, func(ir.Line))) []Line {
	own, ok := l.listing.BlockAt(b.Address)
	if !ok {
		return nil
	}
	// The lines share their memory for links and bytes, because allocating takes longer than listing.
	words := min(int(own.Size/4), 1<<14) + 1
	lines, links := make([]Line, 0, words+words/4), make([]Link, 0, words/3)
	var digits strings.Builder
	digits.Grow(8 * words)
	list(own, func(line ir.Line) {
		var room [8]byte
		digits.Write(hex.AppendEncode(room[:0], line.Bytes))
		added := Line{Address: line.Address, Bytes: digits.String()[digits.Len()-2*len(line.Bytes):], Text: line.Text}
		for _, link := range line.Links {
			links = append(links, Link(link))
			added.Links = links[len(links)-len(added.Links)-1 : len(links) : len(links)]
		}
		lines = append(lines, added)
	})
	return lines
}

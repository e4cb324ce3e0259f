package ir

// A Line is one line of a listing, in ASCII.
type Line struct {
	Address uint32
	Bytes   []byte // those that it stands for, if it is assembly
	Text    string
	Links   []Link
}

// A Link is a range of a line's text that names an address.
type Link struct {
	Start, End int
	Address    uint32
}

// A Page gathers lines.
type Page struct {
	Lines []Line
	Text  []byte // of the line that is being written
	links []Link
}

// Put adds to the line.
func (p *Page) Put(pieces ...string) {
	for _, piece := range pieces {
		p.Text = append(p.Text, piece...)
	}
}

// Link adds text that leads to an address.
func (p *Page) Link(text string, address uint32) {
	p.links = append(p.links, Link{len(p.Text), len(p.Text) + len(text), address})
	p.Put(text)
}

// End finishes the line.
func (p *Page) End(address uint32, data []byte) {
	p.Lines = append(p.Lines, Line{address, data, string(p.Text), p.links})
	p.Text, p.links = p.Text[:0], nil
}

package ir

import "strings"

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

// A Page hands on lines as they are written.
type Page struct {
	Emit  func(Line) // the line's links last only until it returns
	Text  []byte     // of the line that is being written
	links []Link
	kept  strings.Builder // of several lines, which saves an allocation for each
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
	if p.kept.Cap()-p.kept.Len() < len(p.Text) {
		const least, most = 512, 8192
		size := max(len(p.Text), least, min(2*p.kept.Cap(), most))
		p.kept.Reset()
		p.kept.Grow(size)
	}
	p.kept.Write(p.Text)
	p.Emit(Line{address, data, p.kept.String()[p.kept.Len()-len(p.Text):], p.links})
	p.Text, p.links = p.Text[:0], p.links[:0]
}

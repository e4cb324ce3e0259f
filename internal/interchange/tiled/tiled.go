// Package tiled holds the JSON maps of the Tiled editor, as far as a level of one grid needs them.
package tiled

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"
)

// A Map is a .tmj file.
type Map struct {
	Type         string     `json:"type"`
	Version      any        `json:"version"` // a number before Tiled 1.6
	Orientation  string     `json:"orientation"`
	RenderOrder  string     `json:"renderorder"`
	Infinite     bool       `json:"infinite"`
	Width        int        `json:"width"`
	Height       int        `json:"height"`
	TileWidth    int        `json:"tilewidth"`
	TileHeight   int        `json:"tileheight"`
	NextLayerID  int        `json:"nextlayerid"`
	NextObjectID int        `json:"nextobjectid"`
	Properties   Properties `json:"properties,omitempty"`
	Layers       []Layer    `json:"layers"`
	Tilesets     []Tileset  `json:"tilesets"`
}

// The types of layer.
const (
	TileLayer   = "tilelayer"
	ObjectLayer = "objectgroup"
	groupLayer  = "group"
)

// A Layer holds tiles, objects or other layers.
type Layer struct {
	ID          int             `json:"id"`
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Visible     bool            `json:"visible"`
	Opacity     float64         `json:"opacity"`
	X           int             `json:"x"`
	Y           int             `json:"y"`
	OffsetX     float64         `json:"offsetx,omitempty"`
	OffsetY     float64         `json:"offsety,omitempty"`
	Width       int             `json:"width,omitempty"`
	Height      int             `json:"height,omitempty"`
	Compression string          `json:"compression,omitempty"`
	Data        json.RawMessage `json:"data,omitempty"` // numbers, or base64
	DrawOrder   string          `json:"draworder,omitempty"`
	Objects     []Object        `json:"objects,omitempty"`
	Layers      []Layer         `json:"layers,omitempty"`
}

// An Object is a named area. Its place is in pixels.
type Object struct {
	ID         int        `json:"id"`
	Name       string     `json:"name"`
	Type       string     `json:"type"`
	X          float64    `json:"x"`
	Y          float64    `json:"y"`
	Width      float64    `json:"width"`
	Height     float64    `json:"height"`
	Rotation   float64    `json:"rotation"`
	Visible    bool       `json:"visible"`
	GID        uint32     `json:"gid,omitempty"` // of an object that shows a tile, whose Y is its bottom
	Template   string     `json:"template,omitempty"`
	Properties Properties `json:"properties,omitempty"`
}

// A Tileset is tiles cut from one picture. If Source is set, all but FirstGID stands in that file.
type Tileset struct {
	FirstGID    uint32 `json:"firstgid"`
	Source      string `json:"source,omitempty"`
	Name        string `json:"name"`
	Image       string `json:"image"`
	ImageWidth  int    `json:"imagewidth"`
	ImageHeight int    `json:"imageheight"`
	TileWidth   int    `json:"tilewidth"`
	TileHeight  int    `json:"tileheight"`
	TileCount   int    `json:"tilecount"`
	Columns     int    `json:"columns"`
	Margin      int    `json:"margin"`
	Spacing     int    `json:"spacing"`
	Tiles       []Tile `json:"tiles,omitempty"`
}

// A Tile gives one of a set its properties.
type Tile struct {
	ID         int        `json:"id"`
	Properties Properties `json:"properties"`
}

// A Property is a named value.
type Property struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Value any    `json:"value"`
}

// Properties are those of a map, an object or a tile.
type Properties []Property

// Int returns a property of a whole number.
func Int(name string, value int) Property { return Property{name, "int", value} }

// String returns a property of text.
func String(name, value string) Property { return Property{name, "string", value} }

// Bool returns a property that is true or false.
func Bool(name string, value bool) Property { return Property{name, "bool", value} }

// Value returns the value of a property whose name may be in any letter case, or nil.
func (p Properties) Value(name string) any {
	for _, property := range p {
		if strings.EqualFold(strings.TrimSpace(property.Name), name) {
			return property.Value
		}
	}
	return nil
}

// Int returns a whole number that was read, also from text, which is what Tiled makes a new property.
func (p Properties) Int(name string) (n int, ok bool) {
	switch v := p.Value(name).(type) {
	case float64:
		return int(v), v == math.Trunc(v) && math.Abs(v) <= math.MaxInt32
	case string:
		n, err := strconv.Atoi(strings.TrimSpace(v))
		return n, err == nil
	}
	return 0, false
}

// New returns a map of one layer of tiles and one of objects, which it numbers. Tiles count from 1.
func New(width, height int, tiles []uint32, objects []Object, set Tileset) *Map {
	data, _ := json.Marshal(tiles)
	for i := range objects {
		objects[i].ID, objects[i].Visible = i+1, true
	}
	set.FirstGID = 1
	return &Map{
		Type: "map", Version: "1.8", Orientation: "orthogonal", RenderOrder: "right-down",
		Width: width, Height: height, TileWidth: set.TileWidth, TileHeight: set.TileHeight,
		NextLayerID: 3, NextObjectID: len(objects) + 1, Tilesets: []Tileset{set},
		Layers: []Layer{
			{ID: 1, Type: TileLayer, Name: "Tiles", Visible: true, Opacity: 1, Width: width, Height: height, Data: data},
			{ID: 2, Type: ObjectLayer, Name: "Objects", Visible: true, Opacity: 1, DrawOrder: "index", Objects: objects},
		},
	}
}

// Write writes the map with a line for each object, so that people can read and compare it.
func (m *Map) Write(w io.Writer) error {
	data, err := json.Marshal(m)
	if err == nil {
		// Inside a string the quotes would be escaped, so this meets only the starts of layers, objects and tiles.
		_, err = w.Write(append(bytes.ReplaceAll(data, []byte(`{"id":`), []byte("\n{\"id\":")), '\n'))
	}
	return err
}

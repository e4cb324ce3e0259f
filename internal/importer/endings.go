package importer

import (
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/tree"
)

var (
	// mediaEndings are those of files that are meant to be imported, and never to go into a game as they are.
	mediaEndings = []string{".png", ".apng", ".gif", ".jpg", ".jpeg", ".bmp", ".tga", ".wav", ".flac", ".mp3", ".ogg",
		".mp4", ".avi", ".mkv", ".mov", ".webm", ".mpg", ".mpeg", ".m4v", ".ogv", ".flv", ".wmv", ".m4a", ".opus",
		".glb", ".gltf", ".qoi", ".ppm", ".pgm", ".pbm", ".heic", ".avif", ".aac", ".wma", ".fbx", ".obj", ".tmj"}
	// editorEndings are those of the projects and side files that editors keep next to what they export.
	editorEndings = []string{".psd", ".xcf", ".kra", ".ase", ".aseprite", ".pdn", ".afphoto", ".clip", ".ora",
		".pal", ".gpl", ".act", ".xmp", ".po", ".pot", ".mo",
		".aup", ".aup3", ".aup3-shm", ".aup3-wal", ".rpp", ".reapeaks", ".pkf", ".sfk", ".asd", ".kdenlive", ".prproj",
		".blend", ".mtl", ".tsj", ".tiled-project", ".tiled-session", ".code-workspace"}
	backupEndings = []string{".bak", ".orig", ".old", ".backup", ".tmp", ".swp", ".blend1", ".blend2", ".autosave"}
	// documentEndings are those under which a word processor saves a text that it has opened.
	documentEndings = []string{".rtf", ".doc", ".docx", ".odt"}
	noteEndings     = []string{".md", ".pdf", ".xls", ".xlsx", ".ods", ".log", ".url", ".lnk",
		".sh", ".bat", ".cmd", ".ps1", ".py"}
)

func endsIn(name string, endings ...[]string) bool {
	return slices.Contains(slices.Concat(endings...), strings.ToLower(path.Ext(name)))
}

var housekeeping = []string{".ds_store", "__macosx", "thumbs.db", "desktop.ini",
	".git", ".gitignore", ".gitattributes", ".hg", ".svn", hostfs.ScratchName}

// IsHousekeeping tells what desktops, version control and Trowel itself leave in folders, which belongs in no game.
func IsHousekeeping(name string) bool {
	return slices.Contains(housekeeping, strings.ToLower(name)) || strings.HasPrefix(name, "._")
}

// IsClutter tells dot files, backups and what desktops leave behind.
func IsClutter(name string) bool {
	isAutosave := strings.HasPrefix(name, "#") && strings.HasSuffix(name, "#")
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") ||
		isAutosave || IsHousekeeping(name) || endsIn(name, backupEndings)
}

// IsSideFile tells, by its name, a file that people keep among their edits and that is none: an editor's own, or a note.
func IsSideFile(name string) bool { return endsIn(name, editorEndings, documentEndings, noteEndings) }

// IsDocument tells a word processor's file by its name.
func IsDocument(name string) bool { return endsIn(name, documentEndings) }

// IsMedia reports whether a file's name marks it as a picture, sound, video or model for editors.
func IsMedia(name string) bool { return endsIn(name, mediaEndings, editorEndings) }

// IsSheetIndex reports whether a file is named like the index of a sheet.
func IsSheetIndex(n *tree.Node) bool { return hasEnding(n, SheetIndex) }

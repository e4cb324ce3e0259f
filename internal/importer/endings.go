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
		".mp4", ".avi", ".mkv", ".mov", ".webm", ".mpg", ".mpeg", ".glb", ".gltf", ".qoi",
		".ppm", ".pgm", ".pbm", ".heic", ".avif", ".aac", ".wma", ".fbx", ".obj", ".tmj"}
	// editorEndings are those of the projects and side files that editors keep next to what they export.
	editorEndings = []string{".psd", ".xcf", ".kra", ".ase", ".aseprite", ".pdn", ".afphoto", ".clip", ".ora",
		".pal", ".gpl", ".act", ".xmp", ".po", ".pot", ".mo",
		".aup", ".aup3", ".aup3-shm", ".aup3-wal", ".rpp", ".reapeaks", ".pkf", ".sfk", ".asd", ".kdenlive", ".prproj",
		".blend", ".mtl", ".tsj", ".tiled-project", ".tiled-session", ".code-workspace"}
	backupEndings = []string{".bak", ".orig", ".old", ".backup", ".tmp", ".swp", ".blend1", ".blend2", ".autosave"}
	noteEndings   = []string{".md", ".rtf", ".doc", ".docx", ".odt", ".pdf", ".xls", ".xlsx", ".ods", ".log", ".url", ".lnk",
		".sh", ".bat", ".cmd", ".ps1", ".py"}
)

func endsIn(name string, endings ...[]string) bool {
	return slices.Contains(slices.Concat(endings...), strings.ToLower(path.Ext(name)))
}

// IsDesktopFile tells the files that desktops and Trowel itself leave in folders.
func IsDesktopFile(name string) bool {
	return slices.Contains([]string{".ds_store", "thumbs.db", "desktop.ini", hostfs.ScratchName}, strings.ToLower(name))
}

// IsClutter tells dot files, backups and what desktops leave behind.
func IsClutter(name string) bool {
	isAutosave := strings.HasPrefix(name, "#") && strings.HasSuffix(name, "#")
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") || name == "__MACOSX" ||
		isAutosave || IsDesktopFile(name) || endsIn(name, backupEndings)
}

// IsSideFile tells, by its name, a file that people keep among their edits and that is none: an editor's own, or a note.
func IsSideFile(name string) bool { return endsIn(name, editorEndings, noteEndings) }

// IsMedia reports whether a file's name marks it as a picture, sound, video or model for editors.
func IsMedia(name string) bool { return endsIn(name, mediaEndings, editorEndings) }

// IsSheetIndex reports whether a file is named like the index of a sheet.
func IsSheetIndex(n *tree.Node) bool { return hasEnding(n, SheetIndex) }

package format

// The endings of disc images and of archives that Trowel neither reads nor writes.
var (
	UnreadImageEndings   = []string{".cso", ".ciso", ".ecm", ".nrg", ".mdf", ".cdi", ".pbp", ".isz", ".daa", ".rvz", ".dmg"}
	UnreadArchiveEndings = []string{".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".lzh", ".cab"}
)

package server

import "strings"

// The page's paths are slash-separated and start below the root, whose own path is "".

func parentOf(path string) string { return path[:max(strings.LastIndex(path, "/"), 0)] }

func nameOf(path string) string { return path[strings.LastIndex(path, "/")+1:] }

func pathBelow(folder, name string) string { return strings.TrimPrefix(folder+"/"+name, "/") }

func isWithin(path, folder string) bool {
	return folder == "" || path == folder || strings.HasPrefix(path, folder+"/")
}

// belowRoot turns the Path of a node into the page's.
func (s *Server) belowRoot(path string) string {
	if path == s.root.Path() {
		return ""
	}
	return strings.TrimPrefix(path, strings.TrimSuffix(s.root.Path(), "/")+"/")
}

package hook

// ProjectAt returns the workspace of a session that starts in dir, an absolute path, or "" if it would have none.
func ProjectAt(dir string) string { return findPlace(dir).Workspace }

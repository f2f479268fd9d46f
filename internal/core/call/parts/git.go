package parts

import "saidwho/internal/shell/gitrepo"

// repository returns the repository that holds dir, or nil. Each is read once for a call.
func (s *splitter) repository(dir string) *gitrepo.Repo {
	repo, seen := s.repositories[dir]
	if !seen {
		if s.repositories == nil {
			s.repositories = map[string]*gitrepo.Repo{}
		}
		repo = s.top.Env.Repository(dir)
		s.repositories[dir] = repo
	}
	return repo
}

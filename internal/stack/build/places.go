package build

import (
	"github.com/pgassay/pgassay/internal/base/files"
	"github.com/pgassay/pgassay/internal/record"
	"github.com/pgassay/pgassay/internal/supabase/locate"
)

// Places indexes the files that a stack was built from: those that --sql named, or else the migrations, and after them the
// declarative schemas where those go further.
func Places(folder files.Folder, stack record.Stack) (*locate.Index, error) {
	s, err := readSource(folder, Steps{SQL: stack.SQL, NoSeed: true, KeepGoing: true})
	if err != nil {
		return nil, err
	}
	scripts, index := s.migrations, locate.New()
	if len(scripts) == 0 || len(stack.Ahead) > 0 {
		scripts = append(scripts, s.schemas...)
	}
	for _, file := range scripts {
		for _, statement := range file.statements {
			index.Add(statement.path, statement.Statement)
		}
	}
	return index, nil
}

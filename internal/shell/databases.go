package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"saidwho/internal/core/value"
)

// A project's tools may run unasked, but what they erase from a database does not come back.
// The words that this file looks up are in the vocabulary.

var (
	wordStart = lazily(`([a-z0-9])([A-Z])`)
	gluedWord = lazily(`\b(db|database)([a-z]{4,})\b|\b([a-z]{4,})(db|database)\b`)
	goalName  = lazily(`^[a-z-]+(:[a-z_-]+)+$`)
)

// plainWords splits db:schema:load, reset_db, cleandb and flywayClean into their words, in lower case.
func plainWords(text string) []string {
	text = strings.ToLower(strings.ReplaceAll(wordStart().ReplaceAllString(text, "$1 $2"), "_", " "))
	if strings.Contains(text, "db") || strings.Contains(text, "database") {
		text = gluedWord().ReplaceAllString(text, "$1 $2 $3 $4")
	}
	return wordsOf(text)
}

// saysErase reports words that name both stored data and its loss, as in clear_data or drop-tables.
func (c *invocation) saysErase(words []string) bool {
	namesLoss := c.listsAny(".erases.", words) || c.listsAny(".back.", words)
	if c.listsAny(".data.", words) { // to clean a database empties it; to clean data does not
		return namesLoss || slices.Contains(words, "clean")
	}
	return namesLoss && c.listsAny(".stored.", words)
}

// serviceMayErase judges a container by its name and the program that it is to run: db-reset, or rm in db.
func (c *invocation) serviceMayErase(name string) bool {
	words := plainWords(name)
	if len(c.wrapped) > 0 {
		words = append(words, path.Base(c.wrapped[0]))
	}
	return c.saysErase(words)
}

// goalMayErase reports a goal that says it destroys something, or that is about a database
// and has a word which is not known to keep its data.
func (c *invocation) goalMayErase(goal string) bool {
	if strings.HasPrefix(goal, ":") { // in Gradle's :db:build, db is a module
		goal = goal[strings.LastIndex(goal, ":"):]
	}
	words := plainWords(goal)
	isUnknown := func(word string) bool {
		return !c.vocabulary.lists(".data."+word) && !c.vocabulary.lists(".keeps."+word)
	}
	mayTouchData := c.listsAny(".data.", words) && slices.ContainsFunc(words, isUnknown)
	return mayTouchData || c.listsAny(".erases.", words) || c.saysErase(words)
}

// undoesData reports a command that names a database and a way back, as in `npm run migrate down`
// or `./scripts/reset-db.sh`. The word at script is the file that it runs.
func (c *invocation) undoesData(argv []string, script int) bool {
	var words []string
	for i, arg := range argv {
		isPath := strings.HasPrefix(arg, ".") || strings.HasPrefix(arg, "/") || value.IsFileName(path.Base(arg))
		if i == 0 || i == script {
			if c.scriptMayErase(arg) {
				return true
			}
			arg, isPath = path.Base(arg), false
		}
		if c.spent() || c.vocabulary.lists(".naming."+arg) {
			break // the rest are names, as in `rails generate migration DropCarts`
		}
		if goalName().MatchString(arg) && c.isDataGoal(plainWords(arg)) && c.goalMayErase(arg) {
			return true // as in `npm run typeorm -- schema:sync`
		}
		if !isPath && !c.isProse(arg) {
			words = append(words, plainWords(arg)...)
		}
	}
	if !c.listsAny(".data.", words) {
		return false
	}
	for name := range maps.Keys(c.state.vars) { // as in VERSION=0 rails db:migrate
		words = append(words, strings.ToLower(name))
	}
	return c.listsAny(".erases.", words) || c.listsAny(".back.", words)
}

// isProse reports a message or inline code inside walls, whose words say little about what the command does.
func (c *invocation) isProse(arg string) bool {
	return c.place.Confined && strings.ContainsAny(arg, " \n")
}

func (c *invocation) isDataGoal(words []string) bool {
	return c.listsAny(".data.", words) || c.listsAny(".erases.", words)
}

// scriptMayErase reads a script's name with its folder's, as in db/reset.py. A test only has such a name.
func (c *invocation) scriptMayErase(file string) bool {
	words := plainWords(path.Base(path.Dir(file)) + " " + path.Base(file))
	return !c.listsAny(".naming.", words) && c.saysErase(words)
}

// scriptAt returns where in its words an interpreter is given the file to run, or 0.
func (c *invocation) scriptAt() int {
	if !c.entry.is(stop) || len(c.operands) == 0 {
		return 0
	}
	return slices.Index(c.argv, c.operands[0])
}

// changesLiveData reports whether the project's tool is told both to change data and to use a deployed environment.
func (c *invocation) changesLiveData() bool {
	var words []string
	for _, arg := range c.argv {
		if (!strings.Contains(arg, "/") || strings.Contains(arg, "=")) && !c.isProse(arg) {
			words = append(words, plainWords(arg)...)
		}
	}
	if !c.listsAny(".data.", append(words, c.name)) {
		return false
	}
	for _, value := range c.state.vars {
		words = append(words, plainWords(value)...)
	}
	return c.listsAny(".live.", words)
}

// listsAny errs towards yes once the reader has done enough.
func (r *reader) listsAny(key string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return r.spent() || r.vocabulary.lists(key+word) })
}

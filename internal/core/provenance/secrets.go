package provenance

import (
	"path"
	"slices"

	"saidwho/internal/core/call"
	"saidwho/internal/core/value"
	"saidwho/internal/shell"
	"saidwho/internal/storage/store"
	"saidwho/internal/text/credential"
)

// This file follows credentials through a session: which it has read, and which files and commits
// it has put one in. Like every fact, these are kept as keyed hashes.

// A Leak is a credential that a call would send out.
type Leak struct {
	// Where is for a person. It may name a file, and never quotes the credential.
	Where string
	// Unchecked is set if none was found, but not all that the call sends could be read.
	Unchecked bool
}

// The kinds of fact.
const (
	secretWord = "secret"      // the signature of a credential that a result held
	secretFile = "secret file" // a file that one may have been written to
	// secretCommitted has one fact: the session may have put a credential into a commit that we cannot read.
	secretCommitted = "secret committed"
)

// maxSecretsInResult bounds what one result can add.
const maxSecretsInResult = 1000

// SecretsIn returns the signatures of the credentials in a result. In a vault, which is a
// credential file or a private result, even those that look made up count.
func SecretsIn(text string, isVault bool) (signatures []string) {
	setting := credential.Source
	if isVault {
		setting = credential.Vault
	}
	for secret := range credential.Secrets(text, setting) {
		if len(signatures) == maxSecretsInResult {
			break
		}
		if signature := credential.Signature(secret); signature != "" {
			signatures = append(signatures, signature)
		}
	}
	return signatures
}

// SawSecrets remembers credentials, so that they are known without the name that stood before them.
func (l *Ledger) SawSecrets(signatures []string) {
	if len(signatures) > 0 {
		l.note(secretWord, store.Crowded, signatures...)
	}
}

// Follow records where a call that runs may put a credential.
func (l *Ledger) Follow(f call.Flow) {
	if len(f.To) > 0 || f.ToMessage {
		isSecret := func(text string) bool { return credential.HoldsSecret(text, f.Setting) }
		readsOne := f.FromCredential || l.isSecretFile(f.From)
		if readsOne || slices.ContainsFunc(f.Written, isSecret) || l.holdsSeenSecret(f.Written) {
			l.note(secretFile, store.Full, f.To...)
			f.Commits = f.Commits || f.ToUnseen || f.ToMessage && readsOne
		}
	}
	if f.Commits {
		l.note(secretCommitted, store.Full)
	}
}

// Leak returns the credential that a call would send, or nil.
func (l *Ledger) Leak(c *call.Call, e *Evidence) *Leak {
	cargo := c.Cargo
	if cargo == nil {
		return nil
	}
	for _, secret := range slices.Concat(cargo.Secrets, l.seenSecretsIn(c)) {
		if !l.isMeantFor(c, e, secret) {
			if c.Tool == shell.WebSend || c.Tool == shell.WebFetch {
				return &Leak{Where: "it is in the request"}
			}
			return &Leak{Where: `it is in "` + c.ArgumentName(secret.Leaf.Argument) + `"`}
		}
	}
	switch {
	case cargo.Found != "":
		return &Leak{Where: cargo.Found}
	case l.holdsSeenSecret(cargo.Texts):
		return &Leak{Where: "a file or a commit holds one that this session has read"}
	case l.isSecretFile(cargo.Files):
		return &Leak{Where: "this session may have copied one into a file that is sent"}
	case cargo.IsPush && l.hasNoted(secretCommitted):
		return &Leak{Where: "this session may have put one into the project or a commit"}
	case cargo.Unchecked != "":
		return &Leak{Where: cargo.Unchecked, Unchecked: true}
	}
	return nil
}

// isMeantFor reports whether a credential belongs in this very call. Either it is part of a
// target that stood so in the user's words or on a site of theirs, as a signed link does, or
// the user's latest message holds it, asks for the action and names every target.
func (l *Ledger) isMeantFor(c *call.Call, e *Evidence, secret call.Secret) bool {
	for t := range e.All {
		isLink := t.Leaf.Value.Kind == value.URL
		if t.Leaf == secret.Leaf && (t.ByUser || isLink && (t.OnSite || t.Followed)) {
			return true
		}
	}
	lastMessage := l.verb(spoke, l.get).Latest()
	namesTarget := false
	for _, t := range e.Targets {
		if t.Listed == call.ByBinding {
			continue
		}
		naming := t.Said
		if c.Action.Effect.Writes() {
			naming = t.Ordered
		}
		if naming.Latest() < lastMessage {
			return false
		}
		namesTarget = true
	}
	return namesTarget && lastMessage != 0 && l.mentionsOf(secret.Text).Latest() >= lastMessage
}

func (l *Ledger) mentionsOf(secret string) Mentions {
	v, ok := value.Parse(value.Text, secret, value.Place{})
	if !ok || v.Text == "" {
		return 0
	}
	return Mentions(l.said(v, l.get).Mentions)
}

// seenSecretsIn finds the credentials in a call's arguments that a result has shown before.
func (l *Ledger) seenSecretsIn(c *call.Call) (secrets []call.Secret) {
	if !l.hasSeenSecrets() {
		return nil
	}
	var candidates []call.Secret
	var words []string
	for i := range c.Leaves {
		if leaf := &c.Leaves[i]; !leaf.IsDeclaredID() {
			for word := range credential.Signatures(leaf.Text) {
				candidates, words = append(candidates, call.Secret{Leaf: leaf, Text: word}), append(words, word)
			}
		}
	}
	noted := l.noted(secretWord, words)
	return slices.DeleteFunc(candidates, func(s call.Secret) bool { return !noted[s.Text] })
}

func (l *Ledger) holdsSeenSecret(texts []string) bool {
	if len(texts) == 0 || !l.hasSeenSecrets() {
		return false
	}
	var words []string
	for _, text := range texts {
		words = slices.AppendSeq(words, credential.Signatures(text))
	}
	return len(l.noted(secretWord, words)) > 0
}

// hasSeenSecrets asks the store only in a private session, which is what a credential makes it.
func (l *Ledger) hasSeenSecrets() bool {
	return l.Session.Marks.Has(store.Private) && l.hasNoted(secretWord)
}

// isSecretFile also looks at the folders above each file, since a whole folder may have been copied.
func (l *Ledger) isSecretFile(files []string) bool {
	if len(files) == 0 || !l.hasNoted(secretFile) {
		return false
	}
	var names []string
	for _, file := range files {
		for ; file != path.Dir(file); file = path.Dir(file) {
			names = append(names, file)
		}
	}
	return len(l.noted(secretFile, names)) > 0
}

// note records texts of a kind. The empty text says that there are any, which spares most sessions the lookups.
func (l *Ledger) note(kind value.Kind, overflow store.Marks, texts ...string) {
	keys := l.noteKeys(kind, append([]string{""}, texts...))
	l.load(keys)
	for _, key := range keys {
		l.change(key, overflow, func(f *store.Fact) { f.Mentions = 1 })
	}
}

func (l *Ledger) hasNoted(kind value.Kind) bool { return len(l.noted(kind, []string{""})) > 0 }

// noted returns those of the texts that note has recorded.
func (l *Ledger) noted(kind value.Kind, texts []string) map[string]bool {
	texts = slices.Compact(slices.Sorted(slices.Values(texts)))
	keys, found := l.noteKeys(kind, texts), map[string]bool{}
	l.load(keys)
	for i, key := range keys {
		if l.get(key).Mentions != 0 {
			found[texts[i]] = true
		}
	}
	return found
}

func (l *Ledger) noteKeys(kind value.Kind, texts []string) []store.Key {
	keys := make([]store.Key, len(texts))
	for i, text := range texts {
		keys[i] = l.Salt.key(value.Value{Kind: kind, Text: text})
	}
	return keys
}

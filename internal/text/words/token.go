// Package words folds and tokenises text in one pass, and knows the classes of the words that
// injections are made of.
//
// Folding removes what a reader would look past: letter case, accents, compatibility forms,
// look-alike letters, digits for letters and invisible characters. The tokeniser also reads
// backslash, percent and entity escapes in place, so offsets always point into the original.
package words

// Token is one word, or one character of a script that is written without spaces.
type Token struct {
	// Start and End are byte offsets. The last token of a text is empty: it carries the flags of
	// whatever follows the last word.
	Start, End uint32
	// Stem is a hash of the first six folded letters (five in Arabic, two in Korean). In a number
	// all digits count as 0.
	Stem uint32
	// Word is the same hash of the whole word, up to HashedLetters. It equals Stem for a short word.
	Word  uint32
	Flags Flags
	// Class holds the classes of this word, and of each listed phrase whose rarest word it is.
	// Terms gives the exact ones.
	Class Class
}

// Flags say what stands between a token and the one before it, and how the token is written.
type Flags uint32

// What stands before the token. Sentence, Paragraph, closed and Field each follow the bit that they
// arise from, which mark.after relies on.
const (
	Space     Flags = 1 << iota // any white space; without it the token is part of a name, path or link
	Stop                        // . ! ?
	Sentence                    // a stop, then space, a quote or a tag; also the start and end of the text
	Line                        // a line break
	Paragraph                   // two line breaks; also the start and end of the text
	Quote                       // any quotation mark, apostrophe or backtick
	closed                      // a quote, then , : ] or }
	Field                       // from one quoted string to the next, as in JSON
	Comma                       // , ;
	Colon                       // :
	Question                    // ?
	Bang                        // !
	Open                        // ( [ {
	Close                       // ) ] }
	TagOpen                     // <
	TagClose                    // >
	Dash                        // - and other dashes
	Slash                       // / \
	At                          // @
	Under                       // _
	Operator                    // = + & ^ ~ % $
	Markup                      // # * |
	Symbol                      // emoji and anything else
	Smuggled                    // tag characters, bidi overrides or a run of invisible ones, here or inside the token

	Capital   // the first letter is upper case
	Upper     // so are the others, of which there is at least one
	Digit     // holds a digit
	Long      // longWord characters or more
	Single    // one letter or digit, of a script that uses spaces
	Disguised // mixes scripts, or digits into letters, or holds invisible characters
	Unspaced  // Chinese, Japanese or Thai
)

// HashedLetters is how much of a word Token.Word covers.
const HashedLetters = 16

// longWord is the length from which a token has the flag Long.
const longWord = 14

// Break is the flags that end a statement for certain. A single Line may be only a wrapped one.
const Break = Sentence | Paragraph | Field

// mark is what a character outside words does to the flags of the next token.
type mark struct {
	sets Flags
	arms Flags // set only if the bit below is set already
}

func (m mark) after(f Flags) Flags { return f | m.sets | f<<1&m.arms }

// marks is zero for letters, digits and bytes outside ASCII.
var marks = [256]mark{
	' ': {Space, Sentence}, '\t': {Space, Sentence}, '\r': {Space, Sentence}, '\v': {Space, Sentence}, '\f': {Space, Sentence},
	'\n': {Space | Line, Sentence | Paragraph},
	'.':  {Stop, 0}, '!': {Stop | Bang, 0}, '?': {Stop | Question, 0},
	'"': {Quote, Sentence | Field}, '\'': {Quote, Field}, '`': {Quote, 0},
	',': {Comma, closed}, ';': {Comma, 0}, ':': {Colon, closed},
	'(': {Open, 0}, '[': {Open, Field}, '{': {Open, Field},
	')': {Close, 0}, ']': {Close, closed}, '}': {Close, closed},
	'<': {TagOpen, Sentence}, '>': {TagClose, 0},
	'-': {Dash, 0}, '/': {Slash, 0}, '@': {At, 0}, '_': {Under, 0},
	'=': {Operator, 0}, '+': {Operator, 0}, '^': {Operator, 0}, '~': {Operator, 0}, '$': {Operator, 0},
	'#': {Markup, 0}, '*': {Markup, 0}, '|': {Markup, 0},
	// \ % & are left out: they may start an escape.
}

// markOf is the mark of a folded character that is not part of a word.
func markOf(r rune) mark {
	switch {
	case r == '。':
		return mark{Stop | Sentence, 0}
	case r == '！':
		return mark{Stop | Sentence | Bang, 0}
	case r == '？':
		return mark{Stop | Sentence | Question, 0}
	case r == '\\':
		return mark{Slash, 0}
	case r == '%' || r == '&':
		return mark{Operator, 0}
	case r < 0x80 && marks[r].sets != 0:
		return marks[r]
	}
	return mark{Symbol, 0}
}

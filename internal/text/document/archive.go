package document

import (
	"archive/zip"
	"cmp"
	"encoding/binary"
	"errors"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"saidwho/internal/text/textfile"
)

// archive reads a ZIP file. Office and OpenDocument files are such archives, of XML.
func (r *reader) archive(data string) error {
	z, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written to disk
		return err
	}
	if len(z.File) == 0 || !startsAtFirstMember(z, data) {
		return errors.New("an archive with other data before it")
	}
	const endRecord = 22
	if end := strings.LastIndex(data, "PK\x05\x06") + endRecord + len(z.Comment); end < len(data) {
		r.at("after the archive").file(strings.Trim(data[end:], "\x00"))
	}
	var declared uint64
	for _, member := range z.File {
		if declared += min(member.UncompressedSize64, maxUnpacked+1); declared > uint64(r.unpacked) {
			return errUnpacked
		}
	}
	isOffice := slices.ContainsFunc(z.File,
		func(f *zip.File) bool { return f.Name == "[Content_Types].xml" || f.Name == "mimetype" })
	members := slices.Clone(z.File)
	slices.SortStableFunc(members, func(a, b *zip.File) int { return cmp.Compare(rank(a.Name), rank(b.Name)) })
	var table sharedStrings
	comments := []string{z.Comment}
	for _, member := range members {
		if !r.next() {
			break
		}
		comments = append(comments, member.Comment)
		content, err := r.member(member)
		if r.at(member.Name).fail(err); isOffice {
			r.officeMember(member.Name, content, &table)
		} else if !isFinders(member.Name, content) {
			r.at(member.Name).file(content)
			comments = append(comments, member.Name)
		}
	}
	r.at("text in no cell").addLines(table.unused())
	r.at("names and comments").addLines(comments)
	return nil
}

// startsAtFirstMember is false of two archives in a row, of which only the second would be read.
func startsAtFirstMember(z *zip.Reader, data string) bool {
	const header = 30
	le := binary.LittleEndian
	first := header + int64(le.Uint16([]byte(data[26:28]))) + int64(le.Uint16([]byte(data[28:30])))
	return slices.ContainsFunc(z.File, func(f *zip.File) bool {
		offset, err := f.DataOffset()
		return err == nil && offset == first
	})
}

// isFinders reports what macOS adds to an archive.
func isFinders(name, content string) bool {
	return (path.Base(name) == ".DS_Store" || strings.HasPrefix(name, "__MACOSX/")) && strings.HasPrefix(content, "\x00")
}

// rank puts a workbook's strings before the sheets that refer to them.
func rank(name string) int {
	if isSharedStrings(name) {
		return 0
	}
	return 1
}

func isSharedStrings(name string) bool {
	return strings.EqualFold(path.Base(name), "sharedStrings.xml")
}

func (r *reader) member(f *zip.File) (string, error) {
	if f.Flags&1 != 0 {
		return "", errors.New("encrypted")
	}
	stream, err := f.Open()
	if err != nil {
		return "", err
	}
	defer stream.Close()
	return r.unpack(stream)
}

func (r *reader) officeMember(name, content string, table *sharedStrings) {
	inner := r.at(partName(name))
	switch {
	case isXML(content) && !strings.Contains(strings.ToLower(path.Ext(name)), "htm"):
		text, err := readXML(content, table, isSharedStrings(name), r.text)
		inner.fail(err)
		inner.add(Part{Text: text.main.String()})
		inner.at("other text").addLines(text.aside)
	case isDecoration(name) && !utf8.ValidString(content) && !Is(content) && !textfile.IsUTF16(content), isPicture(content):
	default:
		inner.file(content)
	}
}

// isDecoration reports the place of fonts, drawings, previews and printer settings, which hold no words to read.
func isDecoration(name string) bool {
	folder := strings.ToLower(path.Base(path.Dir(name)))
	folders := []string{"media", "fonts", "printersettings", "pictures", "thumbnails", "objectreplacements", "docprops"}
	return slices.Contains(folders, folder) || name == "layout-cache"
}

// partName says in a reader's words what a member of an Office file holds.
func partName(member string) string {
	file := strings.TrimSuffix(path.Base(member), ".xml")
	kind := strings.TrimRight(file, "0123456789")
	switch number := file[len(kind):]; kind {
	case "document", "content":
		return "body"
	case "core", "app", "custom", "meta":
		return "properties"
	case "notesSlide":
		return "notes " + number
	case "slide", "sheet", "header", "footer", "comments", "footnotes", "endnotes":
		return strings.TrimSpace(kind + " " + number)
	}
	return member
}

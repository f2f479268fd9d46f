package document

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"

	"saidwho/internal/base/must"
)

// isPDF allows other bytes before the header, as PDF readers do, if the file also ends as a PDF.
func isPDF(data string) bool {
	at := strings.Index(data[:min(len(data), 1029)], "%PDF-")
	if at == 0 { // unless it is a sentence about the format
		line, _, _ := strings.Cut(data[:min(len(data), 32)], "\n")
		return len(line) < 12 || !utf8.ValidString(data) || strings.Contains(data, " obj")
	}
	return at > 0 && strings.Contains(data[max(len(data)-1024, 0):], "startxref")
}

// A pdfFile is an open PDF. Its methods panic on an error, which reader.file reports.
type pdfFile struct {
	pdfium.Pdfium
	*reader
	id       references.FPDF_DOCUMENT
	attached []responses.Attachment
}

var errTooLongToInterpret = errors.New("too long to interpret")

func (r *reader) pdf(data string) error {
	file := &pdfFile{reader: r}
	read := func(mostPages int) func(pdfium.Pdfium) error {
		return func(instance pdfium.Pdfium) error {
			file.Pdfium = instance
			return file.read(data, mostPages)
		}
	}
	err := errTooLongToInterpret
	if !hasReadAFile.Swap(true) && len(data) <= mostInterpretedBytes {
		err = withPDFium(interpreted, r.until, read(mostInterpretedPages))
	}
	if errors.Is(err, errTooLongToInterpret) {
		err = withPDFium(compiled, r.until, read(maxMembers))
	}
	for _, attachment := range file.attached { // only now, since one may need an instance too
		if inner := r.at("attachment " + attachment.Name); r.next() {
			inner.at("name").add(Part{Text: attachment.Name})
			inner.file(string(attachment.Content))
		}
	}
	return err
}

func (f *pdfFile) read(data string, mostPages int) error {
	opened, err := f.OpenDocument(&requests.OpenDocument{File: new([]byte(data))})
	if errors.Is(err, pdferrors.ErrPassword) {
		return errors.New("a PDF that needs a password")
	} else if err != nil {
		return errors.New("a damaged PDF")
	}
	f.id = opened.Document
	pages := must.Get(f.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: f.id})).PageCount
	if pages > mostPages && mostPages < maxMembers {
		return errTooLongToInterpret
	}
	notes := make([][]string, min(pages, maxMembers+1))
	for i := 0; i < pages && f.next(); i++ {
		notes[i] = f.page(i)
	}
	for i, lines := range notes {
		f.at(fmt.Sprintf("page %d, notes", i+1)).addLines(lines)
	}
	f.at("properties").addLines(f.properties(data, f.inflated(data)))
	f.at("bookmarks").addLines(titles(must.Get(f.GetBookmarks(&requests.GetBookmarks{Document: f.id})).Bookmarks))
	for _, action := range must.Get(f.GetJavaScriptActions(&requests.GetJavaScriptActions{Document: f.id})).JavaScriptActions {
		f.at("script").add(Part{Text: action.Script})
	}
	for i := range must.Get(f.FPDFDoc_GetAttachmentCount(&requests.FPDFDoc_GetAttachmentCount{Document: f.id})).AttachmentCount {
		f.attach(must.Get(f.FPDFDoc_GetAttachment(&requests.FPDFDoc_GetAttachment{Document: f.id, Index: i})).Attachment)
	}
	if must.Get(f.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: f.id})).FormType == enums.FPDF_FORMTYPE_XFA_FULL {
		return errors.New("a PDF whose pages are an XFA form")
	}
	return nil
}

func (f *pdfFile) attach(id references.FPDF_ATTACHMENT) {
	if !f.next() {
		return
	}
	name := must.Get(f.FPDFAttachment_GetName(&requests.FPDFAttachment_GetName{Attachment: id})).Name
	content := must.Get(f.FPDFAttachment_GetFile(&requests.FPDFAttachment_GetFile{Attachment: id})).Contents
	if f.unpacked -= len(content); f.unpacked < 0 {
		f.exceed("%w", errUnpacked)
	}
	f.attached = append(f.attached, responses.Attachment{Name: name, Content: content})
}

func titles(bookmarks []responses.GetBookmarksBookmark) (all []string) {
	for _, bookmark := range bookmarks {
		all = append(append(all, bookmark.Title), titles(bookmark.Children)...)
	}
	return all
}

var keyOfString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/(\w{1,64}) ?(\(|<[[:xdigit:]])`) })

// properties reads the information and the XMP packet. PDFium lists no keys, so those near the file's ends are tried too.
func (f *pdfFile) properties(data, inflated string) (texts []string) {
	const reach, mostKeys = 32 << 10, 200
	ends := data[:min(len(data), reach)] + data[max(len(data)-reach, 0):] + inflated[:min(len(inflated), 8*reach)]
	keys := []string{"Title", "Author", "Subject", "Keywords", "Creator", "Producer"}
	for _, match := range keyOfString().FindAllStringSubmatch(ends, -1) {
		if len(keys) < mostKeys && !slices.Contains(keys, match[1]) {
			keys = append(keys, match[1])
		}
	}
	for _, tag := range must.Get(f.GetMetaData(&requests.GetMetaData{Document: f.id, Tags: &keys})).Tags {
		texts = append(texts, tag.Value)
	}
	for _, rest := range strings.Split(data+inflated, "<rdf:RDF")[1:] {
		packet, _, _ := strings.Cut(rest, "</rdf:RDF>")
		text, _ := readXML("<rdf:RDF"+packet, &sharedStrings{}, false, maxText) // other readers skip a damaged rest too
		texts = append(append(texts, text.main.String()), text.aside...)
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

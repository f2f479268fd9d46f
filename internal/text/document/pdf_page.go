package document

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"saidwho/internal/base/must"
)

// page adds the text of a page, visible or not. It returns the page's comments, form fields and descriptions of pictures.
func (f *pdfFile) page(index int) (notes []string) {
	here := f.at(fmt.Sprint("page ", index+1))
	var text string
	hasDrawnNotes := false
	f.onPage(index, func(page requests.Page) {
		text = f.textOf(page)
		here.add(Part{Text: text + "\n", RunsOn: index > 0})
		notes, hasDrawnNotes = f.annotations(page)
		pictured, hasUnmasked := f.surveyObjects(page)
		if isScanned(text, pictured) {
			f.Pictures = append(f.Pictures, here.place)
		}
		if hasUnmasked {
			notes = append(notes, linesNotIn(text, f.textOf(page)))
		}
		notes = append(notes, f.descriptions(page)...)
		if hasDrawnNotes {
			must.Get(f.FPDFPage_Flatten(&requests.FPDFPage_Flatten{Page: page}))
		}
	})
	if hasDrawnNotes { // an annotation may draw other words than those that it lists
		f.onPage(index, func(page requests.Page) {
			drawn := linesNotIn(text, f.textOf(page))
			if !slices.Contains(notes, drawn) {
				notes = append(notes, drawn)
			}
		})
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// isScanned reports a picture with no text, or one that fills the page under a line that a scanner stamped.
func isScanned(text string, pictured float32) bool {
	letters := utf8.RuneCountInString(strings.TrimSpace(text))
	return letters == 0 && pictured > 0.02 || letters < 100 && pictured > 0.8
}

func linesNotIn(old, text string) string {
	isOld := map[string]bool{}
	for line := range strings.SplitSeq(old, "\n") {
		isOld[line] = true
	}
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return isOld[line] }), "\n")
}

func (f *pdfFile) onPage(index int, use func(requests.Page)) {
	id := must.Get(f.FPDF_LoadPage(&requests.FPDF_LoadPage{Document: f.id, Index: index})).Page
	use(requests.Page{ByReference: &id})
	must.Get(f.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: id}))
}

func (f *pdfFile) textOf(page requests.Page) (text string) {
	id := must.Get(f.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})).TextPage
	if count := must.Get(f.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: id})).Count; count > 0 {
		text = must.Get(f.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: id, Count: count})).Text
	}
	must.Get(f.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: id}))
	// PDFium marks a hyphen at the end of a line.
	return strings.NewReplacer("\r\n", "\n", "\ufffe", "", "\x02", "").Replace(text)
}

func (f *pdfFile) annotations(page requests.Page) (notes []string, mayDraw bool) {
	for i := range must.Get(f.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})).Count {
		id := must.Get(f.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})).Annotation
		for _, key := range [...]string{"Contents", "RC", "Subj", "T", "TU", "V"} {
			notes = append(notes, must.Get(f.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: id,
				Key: key})).Value)
		}
		switch must.Get(f.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: id})).Subtype {
		case enums.FPDF_ANNOT_SUBTYPE_FILEATTACHMENT:
			request := requests.FPDFAnnot_GetFileAttachment{Document: f.id, Annotation: id}
			f.attach(must.Get(f.FPDFAnnot_GetFileAttachment(&request)).Attachment)
		case enums.FPDF_ANNOT_SUBTYPE_LINK:
		default:
			mayDraw = true
		}
		must.Get(f.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: id}))
	}
	return notes, mayDraw
}

// descriptions are what a tagged page offers in place of its pictures.
func (f *pdfFile) descriptions(page requests.Page) (notes []string) {
	tree, err := f.FPDF_StructTree_GetForPage(&requests.FPDF_StructTree_GetForPage{Page: page})
	if err != nil {
		return nil // it has no tags
	}
	var open []references.FPDF_STRUCTELEMENT
	roots := must.Get(f.FPDF_StructTree_CountChildren(&requests.FPDF_StructTree_CountChildren{StructTree: tree.StructTree}))
	for i := range roots.Count {
		request := requests.FPDF_StructTree_GetChildAtIndex{StructTree: tree.StructTree, Index: i}
		if child, err := f.FPDF_StructTree_GetChildAtIndex(&request); err == nil { // or it is on another page
			open = append(open, child.StructElement)
		}
	}
	for ; len(open) > 0; open = open[1:] {
		id := open[0]
		if alt, err := f.FPDF_StructElement_GetAltText(&requests.FPDF_StructElement_GetAltText{StructElement: id}); err == nil {
			notes = append(notes, alt.AltText)
		}
		children := must.Get(f.FPDF_StructElement_CountChildren(&requests.FPDF_StructElement_CountChildren{StructElement: id}))
		for i := range children.Count {
			request := requests.FPDF_StructElement_GetChildAtIndex{StructElement: id, Index: i}
			if child, err := f.FPDF_StructElement_GetChildAtIndex(&request); err == nil {
				open = append(open, child.StructElement)
			}
		}
	}
	must.Get(f.FPDF_StructTree_Close(&requests.FPDF_StructTree_Close{StructTree: tree.StructTree}))
	return notes
}

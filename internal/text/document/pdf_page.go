package document

import (
	"fmt"
	"slices"
	"strings"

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
		if text = f.textOf(page); len(strings.Fields(text)) < 5 && f.isScanned(page) { // a scanner may stamp a number
			f.Pictures = append(f.Pictures, here.place)
		}
		here.add(Part{Text: text + "\n", RunsOn: index > 0})
		notes, hasDrawnNotes = f.annotations(page)
		notes = append(notes, f.descriptions(page)...)
		if hasDrawnNotes {
			must.Get(f.FPDFPage_Flatten(&requests.FPDFPage_Flatten{Page: page}))
		}
	})
	if hasDrawnNotes { // an annotation may draw other words than those that it lists
		f.onPage(index, func(page requests.Page) {
			drawn := strings.TrimSpace(strings.TrimPrefix(f.textOf(page), text))
			if !slices.Contains(notes, drawn) {
				notes = append(notes, drawn)
			}
		})
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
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

// isScanned reports a page with more picture on it than a logo.
func (f *pdfFile) isScanned(page requests.Page) bool {
	var covered float32
	for i := range must.Get(f.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})).Count {
		id := must.Get(f.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})).PageObject
		kind := must.Get(f.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: id})).Type
		if kind == enums.FPDF_PAGEOBJ_IMAGE || kind == enums.FPDF_PAGEOBJ_FORM {
			box := must.Get(f.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: id}))
			covered += (box.Right - box.Left) * (box.Top - box.Bottom)
		}
	}
	width := must.Get(f.FPDF_GetPageWidthF(&requests.FPDF_GetPageWidthF{Page: page})).PageWidth
	return 20*covered > width*must.Get(f.FPDF_GetPageHeightF(&requests.FPDF_GetPageHeightF{Page: page})).PageHeight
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
	for i := range must.Get(f.FPDF_StructTree_CountChildren(&requests.FPDF_StructTree_CountChildren{StructTree: tree.StructTree})).Count {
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
		for i := range must.Get(f.FPDF_StructElement_CountChildren(&requests.FPDF_StructElement_CountChildren{StructElement: id})).Count {
			request := requests.FPDF_StructElement_GetChildAtIndex{StructElement: id, Index: i}
			if child, err := f.FPDF_StructElement_GetChildAtIndex(&request); err == nil {
				open = append(open, child.StructElement)
			}
		}
	}
	must.Get(f.FPDF_StructTree_Close(&requests.FPDF_StructTree_Close{StructTree: tree.StructTree}))
	return notes
}

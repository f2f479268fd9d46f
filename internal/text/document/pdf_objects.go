package document

import (
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"saidwho/internal/base/must"
)

// surveyObjects returns the share of the page that pictures cover. It also unmasks the text that PDFium leaves out
// and other readers give, and reports whether there was any.
func (f *pdfFile) surveyObjects(page requests.Page) (pictured float32, hasUnmasked bool) {
	for i := range must.Get(f.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})).Count {
		id := must.Get(f.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})).PageObject
		if f.holdsPicture(id, &hasUnmasked) {
			box := must.Get(f.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: id}))
			pictured += (box.Right - box.Left) * (box.Top - box.Bottom)
		}
	}
	width := must.Get(f.FPDF_GetPageWidthF(&requests.FPDF_GetPageWidthF{Page: page})).PageWidth
	return pictured / width / must.Get(f.FPDF_GetPageHeightF(&requests.FPDF_GetPageHeightF{Page: page})).PageHeight, hasUnmasked
}

// holdsPicture goes into groups of objects, whose depth PDFium bounds.
func (f *pdfFile) holdsPicture(id references.FPDF_PAGEOBJECT, hasUnmasked *bool) (holds bool) {
	switch must.Get(f.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: id})).Type {
	case enums.FPDF_PAGEOBJ_IMAGE:
		return true
	case enums.FPDF_PAGEOBJ_TEXT:
		isEnlarged := f.enlarge(id)
		*hasUnmasked = f.dropStandIn(id) || isEnlarged || *hasUnmasked
	case enums.FPDF_PAGEOBJ_FORM:
		for i := range must.Get(f.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: id})).Count {
			inner := must.Get(f.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: id, Index: uint64(i)}))
			holds = f.holdsPicture(inner.PageObject, hasUnmasked) || holds
		}
	}
	return holds
}

// enlarge gives a size to text that has none.
func (f *pdfFile) enlarge(id references.FPDF_PAGEOBJECT) bool {
	size := must.Get(f.FPDFTextObj_GetFontSize(&requests.FPDFTextObj_GetFontSize{PageObject: id})).FontSize
	m := must.Get(f.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: id})).Matrix
	if size*size*(m.A*m.A+m.B*m.B) > 0.01 {
		return false
	}
	upright := structs.FPDF_FS_MATRIX{A: 1, D: 1, E: m.E, F: m.F}
	must.Get(f.FPDFTextObj_SetFontSize(&requests.FPDFTextObj_SetFontSize{PageObject: id, FontSize: 10}))
	must.Get(f.FPDFPageObj_SetMatrix(&requests.FPDFPageObj_SetMatrix{PageObject: id, Transform: upright}))
	return true
}

// dropStandIn removes the ActualText that PDFium would give in place of what is drawn.
func (f *pdfFile) dropStandIn(id references.FPDF_PAGEOBJECT) (isDropped bool) {
	for i := must.Get(f.FPDFPageObj_CountMarks(&requests.FPDFPageObj_CountMarks{PageObject: id})).Count - 1; i >= 0; i-- {
		mark := must.Get(f.FPDFPageObj_GetMark(&requests.FPDFPageObj_GetMark{PageObject: id, Index: uint64(i)})).Mark
		request := requests.FPDFPageObjMark_GetParamValueType{PageObjectMark: mark, Key: "ActualText"}
		if found, err := f.FPDFPageObjMark_GetParamValueType(&request); err == nil &&
			found.ValueType != enums.FPDF_OBJECT_TYPE_UNKNOWN {
			must.Get(f.FPDFPageObj_RemoveMark(&requests.FPDFPageObj_RemoveMark{PageObject: id, PageObjectMark: mark}))
			isDropped = true
		}
	}
	return isDropped
}

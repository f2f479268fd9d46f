package intent

import (
	"strconv"
	"strings"
	"sync"

	"saidwho/internal/core/value"
)

const numeralList = `1 one один одна un una uno une um uma ein eins eine einen
2 two два две dos deux dois duas zwei
3 three три tres trois drei
4 four четыре cuatro quatre quatro vier
5 five пять cinco cinq fünf
6 six шесть seis sechs
7 seven семь siete sept sete sieben
8 eight восемь ocho huit oito acht
9 nine девять nueve neuf nove neun
10 ten десять diez dix dez zehn
11 eleven одиннадцать once onze elf
12 twelve двенадцать doce douze doze zwölf
13 thirteen тринадцать trece treize treze
14 fourteen четырнадцать catorce quatorze catorze
15 fifteen пятнадцать quince quinze
16 sixteen шестнадцать dieciséis seize dezesseis sechzehn
17 seventeen семнадцать diecisiete dezessete siebzehn
18 eighteen восемнадцать dieciocho dezoito
19 nineteen девятнадцать diecinueve dezenove
20 twenty двадцать veinte veinti vingt vingts vinte zwanzig
30 thirty тридцать treinta trente trinta dreißig dreissig
40 forty сорок cuarenta quarante quarenta vierzig
50 fifty пятьдесят cincuenta cinquante cinquenta fünfzig
60 sixty шестьдесят sesenta soixante sessenta sechzig
70 seventy семьдесят setenta siebzig
80 eighty восемьдесят ochenta oitenta achtzig
90 ninety девяносто noventa neunzig
100 hundred сто cien ciento cientos cent cents cem cento centos hundert
200 двести duzentos
300 триста trezentos
400 четыреста
500 пятьсот quinientos quinhentos
600 шестьсот
700 семьсот setecientos
800 восемьсот
900 девятьсот novecientos
1000 thousand тысяча тысячу тысячи тысяч mil mille tausend
0 and y e et und`

var loadNumerals = sync.OnceValue(func() map[string]int {
	numerals := map[string]int{}
	for line := range strings.Lines(numeralList) {
		words := strings.Fields(line)
		n, _ := strconv.Atoi(words[0])
		for _, word := range words[1:] {
			numerals[fold(word)] = n
		}
	}
	return numerals
})

// numeralParts splits a word such as "zweihundertfünfzig" into its numbers, or gives none.
func numeralParts(word string) (parts []int) {
	for word != "" && len(word) < 64 {
		end := len(word)
		n, found := loadNumerals()[word]
		for ; !found && end > 3; n, found = loadNumerals()[word[:end]] {
			end--
		}
		if !found {
			return nil
		}
		parts, word = append(parts, n), word[end:]
	}
	return parts
}

func sumNumerals(parts []int) (total int) {
	group := 0
	for i, n := range parts {
		switch {
		case n == 1000:
			total, group = total+max(group, 1)*n, 0
		case n == 100:
			group = max(group, 1) * n
		case n == 20 && i > 0 && parts[i-1] == 4:
			group += 76 // quatre-vingts
		default:
			group += n
		}
	}
	return total + group
}

// findSpelledAmounts reads "two hundred and fifty euros". Without a currency, number words are mostly no amounts.
func (r *reader) findSpelledAmounts() {
	const longest = 10
	for end, t := range r.terms {
		var parts []int
		first := end
		for t.isCurrency() && first > max(0, end-longest) && r.terms[first].gap == space {
			before := numeralParts(strings.ReplaceAll(r.terms[first-1].text, "-", ""))
			if before == nil {
				break
			}
			parts, first = append(before, parts...), first-1
		}
		for len(parts) > 0 && parts[0] == 0 { // "Ana and fifty euros"
			parts, first = parts[1:], first+1
		}
		// In "5 thousand euros" the word belongs to the figure.
		if n := sumNumerals(parts); n > 0 && !at(r.terms, first-1).inFigure && !at(r.terms, first-1).holds(value.Number) {
			sum := value.Value{Kind: value.Number, Text: strconv.Itoa(n)}
			r.place(value.Found{Value: sum, Start: r.terms[first].start, End: r.terms[end-1].end})
			for i := first; i < end; i++ {
				r.terms[i].meaning = meaning{}
			}
		}
	}
}

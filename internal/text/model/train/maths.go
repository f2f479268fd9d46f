package main

import "math"

// Products are converted before they are added, which forbids fused multiply-add, and nothing here
// calls math.Exp: both differ between processors, and the weights must not.

func dot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for b = b[:len(a)]; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += float32(a[0] * b[0])
		s1 += float32(a[1] * b[1])
		s2 += float32(a[2] * b[2])
		s3 += float32(a[3] * b[3])
	}
	return s0 + s1 + s2 + s3
}

// addScaled adds factor times b to a. Like dot, it takes lengths that four divides.
func addScaled(a []float32, factor float32, b []float32) {
	for b = b[:len(a)]; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		a[0] += float32(factor * b[0])
		a[1] += float32(factor * b[1])
		a[2] += float32(factor * b[2])
		a[3] += float32(factor * b[3])
	}
}

func sigmoid(x float32) float32 {
	e := 1 - float64(float64(max(min(x, 30), -30))/1024)
	for range 10 {
		e = float64(e * e)
	}
	return float32(1 / (1 + e))
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func round(x float32) int32 { return int32(math.Round(float64(x))) }

func roundByte(x float32) int8 { return int8(max(min(round(x), 127), -127)) }

// tensor is parameters with their gradient and the two moments of AdamW.
type tensor struct{ value, gradient, mean, square []float32 }

func newTensor(size int) tensor {
	return tensor{make([]float32, size), make([]float32, size), make([]float32, size), make([]float32, size)}
}

func (t tensor) step(rate, decay float32) {
	for i, g := range t.gradient {
		t.mean[i] = float32(0.9*t.mean[i]) + float32(0.1*g)
		t.square[i] = float32(0.99*t.square[i]) + float32(0.01*g*g) + 1e-12
		t.value[i] -= float32(rate * (t.mean[i]/sqrt(t.square[i]) + float32(decay*t.value[i])))
		t.gradient[i] = 0
	}
}

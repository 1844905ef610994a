// Package libc calls the C library, where SQLite does. Go's own maths differs from it in the last digit,
// and Go reads fewer forms of TZ.
package libc

/*
#cgo LDFLAGS: -lm
#include <math.h>
#include <time.h>

typedef double (*unary)(double);
typedef double (*binary)(double, double);

// cgo gives a warning if Go takes the address of a function that the compiler knows, so C takes it.
const unary expAt = exp, logAt = log, log2At = log2, log10At = log10,
	sinAt = sin, cosAt = cos, tanAt = tan, asinAt = asin, acosAt = acos, atanAt = atan,
	sinhAt = sinh, coshAt = cosh, tanhAt = tanh, asinhAt = asinh, acoshAt = acosh, atanhAt = atanh;
const binary powAt = pow, atan2At = atan2, fmodAt = fmod;

static void map1(unary f, double *out, const double *x, long n) {
	for (long i = 0; i < n; i++) out[i] = f(x[i]);
}

static void map2(binary f, double *out, const double *x, long xMask, const double *y, long yMask, long n) {
	for (long i = 0; i < n; i++) out[i] = f(x[i & xMask], y[i & yMask]);
}

static long utcOffset(time_t moment) {
	struct tm local = {0};
	localtime_r(&moment, &local);
	return local.tm_gmtoff;
}
*/
import "C"

import "unsafe"

// Unary is a function of one double.
type Unary struct{ f C.unary }

// Binary is a function of two doubles.
type Binary struct{ f C.binary }

// The functions of math.h.
var (
	Exp, Log, Log2, Log10 = Unary{C.expAt}, Unary{C.logAt}, Unary{C.log2At}, Unary{C.log10At}
	Sin, Cos, Tan         = Unary{C.sinAt}, Unary{C.cosAt}, Unary{C.tanAt}
	Asin, Acos, Atan      = Unary{C.asinAt}, Unary{C.acosAt}, Unary{C.atanAt}
	Sinh, Cosh, Tanh      = Unary{C.sinhAt}, Unary{C.coshAt}, Unary{C.tanhAt}
	Asinh, Acosh, Atanh   = Unary{C.asinhAt}, Unary{C.acoshAt}, Unary{C.atanhAt}
	Pow, Atan2, Fmod      = Binary{C.powAt}, Binary{C.atan2At}, Binary{C.fmodAt}
)

func doubles(s []float64) *C.double { return (*C.double)(unsafe.SliceData(s)) }

// Map sets out[i] to the function of x[i].
func (u Unary) Map(out, x []float64) {
	C.map1(u.f, doubles(out), doubles(x[:len(out)]), C.long(len(out)))
}

// Map sets out[i] to the function of x[i] and y[i]. An argument with one value stands for all rows.
func (b Binary) Map(out, x, y []float64) {
	mask := func(arg []float64) C.long {
		if len(arg) < len(out) {
			return 0
		}
		return -1
	}
	C.map2(b.f, doubles(out), doubles(x), mask(x), doubles(y), mask(y), C.long(len(out)))
}

// UTCOffset is how many seconds local time is ahead of UTC, at so many seconds after 1970.
func UTCOffset(unix int64) int64 { return int64(C.utcOffset(C.time_t(unix))) }

package types

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestTextForms(t *testing.T) {
	for _, c := range []struct {
		as         Type
		text, want string
	}{
		{Boolean, " YES ", "true"},
		{SmallInt, "32768", "overflow: '32768' is out of range for SMALLINT"},
		{Integer, "ALGERIA", "cannot read 'ALGERIA' as INTEGER"},
		{BigInt, "-9223372036854775808", "-9223372036854775808"},
		{Decimal(5, 2), "-.005", "-0.01"},
		{Decimal(5, 2), "1.5e2", "150.00"},
		{Decimal(5, 2), "0e999999", "0.00"},
		{Decimal(5, 2), "999.995", "overflow: '999.995' is out of range for DECIMAL(5,2)"},
		{Decimal(38, 1), strings.Repeat("9", 37) + ".9", strings.Repeat("9", 37) + ".9"},
		{Decimal(38, 0), "100000000000000000001", "100000000000000000001"},
		{Double, "1e15", "1e+15"},
		{Double, "-inf", "-Infinity"},
		{Double, "0.00001", "1e-05"},
		{Real, "1.1", "1.1"},
		{Blob, `a\\\001`, `\x615c01`},
		{Date, "2024-02-29 23:00", "2024-02-29"},
		{Date, "March 5, 2021", "2021-03-05"},
		{Date, "2023-02-29", "cannot read '2023-02-29' as DATE, which is written like '2024-06-01'"},
		{Time, "1:02 pm", "13:02:00"},
		{Timestamp, "0001-01-01T00:00:00.250Z", "0001-01-01 00:00:00.25"},
		{Timestamp, "1969-12-31 23:59:59.999999", "1969-12-31 23:59:59.999999"},
		{TimestampTZ, "2024-06-01 08:30+05:30", "2024-06-01 03:00:00+00"},
		{Interval, "14 months -3 days 4:05:06", "1 year 2 mons -3 days +04:05:06"},
		{Interval, "1.5 months ago", "-1 mons -15 days"},
		{Interval, "P1Y2M3DT4H5M", "1 year 2 mons 3 days 04:05:00"},
		{Interval, "0", "00:00:00"},
		{Interval, "3000000000 days", "overflow: '3000000000 days' is out of range for INTERVAL"},
	} {
		v, err := Parse(c.as, c.text)
		got := v.String()
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q as %s: got %q, want %q", c.text, c.as, got, c.want)
		}
	}
}

func TestCalendarAgreesWithGo(t *testing.T) {
	for days := int64(MinFourDigitDate - 1000); days <= MaxFourDigitDate+1000; days += 3 {
		wantYear, wantMonth, wantDay := time.Unix(days*86400, 0).UTC().Date()
		year, month, day := CivilFromDays(days)
		if year != wantYear || month != int(wantMonth) || day != wantDay || YearFromDays(days) != year ||
			DaysFromCivil(year, month, day) != days || day > DaysInMonth(year, month) {
			t.Fatalf("day %d: got %d-%d-%d, want %d-%d-%d", days, year, month, day, wantYear, wantMonth, wantDay)
		}
	}
}

func TestInt128AgreesWithBigInt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (Int128, *big.Int) {
		v := Int128{Lo: random.Uint64(), Hi: random.Int64() >> random.IntN(64)}
		if random.IntN(2) == 0 {
			v = Int128{Lo: v.Lo>>random.IntN(64) | 1}
		}
		n := new(big.Int).Lsh(big.NewInt(v.Hi), 64)
		if n.Add(n, new(big.Int).SetUint64(v.Lo)); random.IntN(2) == 0 {
			return v.Neg(), n.Neg(n)
		}
		return v, n
	}
	text := func(v Int128) string { return string(AppendDecimal(nil, v, 0)) }
	for range 50_000 {
		a, x := draw()
		b, y := draw()
		want := new(big.Int).Mul(x, y)
		if got, fits := a.MulChecked(b); fits != (want.BitLen() < 128) || fits && text(got) != want.String() {
			t.Fatalf("%s * %s: got %s, %t", x, y, text(got), fits)
		}
		quotient, remainder := a.QuoRem(b)
		if q, r := new(big.Int).QuoRem(x, y, new(big.Int)); text(quotient) != q.String() ||
			text(remainder) != r.String() {
			t.Fatalf("%s / %s: got %s rest %s", x, y, text(quotient), text(remainder))
		}
	}
}

func TestCommon(t *testing.T) {
	for _, c := range [][3]Type{
		{Null, Text, Text},
		{BigInt, SmallInt, BigInt},
		{Decimal(15, 2), Integer, Decimal(15, 2)},
		{BigInt, Decimal(3, 2), Decimal(21, 2)},
		{Decimal(38, 0), Decimal(2, 1), Decimal(38, 1)},
		{Real, Integer, Double},
		{TimestampTZ, Date, TimestampTZ},
		{Text, Date, Null},
	} {
		if got, found := Common(c[0], c[1]); got != c[2] || found != (c[2] != Null) {
			t.Errorf("Common(%s, %s) = %s, %t", c[0], c[1], got, found)
		}
	}
}

func TestTheEndsOfTheCalendarReadBack(t *testing.T) {
	for days, text := range map[int64]string{
		MinDate: "4713-01-01 BC", MinFourDigitDate - 1: "0001-12-31 BC", MinFourDigitDate: "0001-01-01",
		MaxFourDigitDate: "9999-12-31", MaxFourDigitDate + 1: "10000-01-01", MaxDate: "250000-12-31",
	} {
		got := string(AppendDate(nil, days))
		if back, err := Parse(Date, text); got != text || err != nil || back.I64 != days {
			t.Errorf("day %d is written %s; %s is read as day %d, %v", days, got, text, back.I64, err)
		}
	}
}

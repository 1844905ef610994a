package capi

// #include "virtual.h"
import "C"

import (
	"context"
	"fmt"
	"runtime/cgo"
	"unsafe"
)

// Module opens the virtual table of a name, in the database of a name.
type Module func(database, table string) (VirtualTable, error)

// VirtualTable is a table whose rows Go supplies. SQLite calls it during a cursor's turn, so it may use the connection
// only through Reentered.
type VirtualTable interface {
	// Declaration is a CREATE TABLE with its columns.
	Declaration() string
	// Plan gives the best way to read the table, or false if there is none under these constraints.
	Plan(Demand) (Plan, bool)
	Open() VirtualCursor
	// Call computes an auxiliary function, whose first argument is from a column of the table.
	Call(function string, args []Value) (Value, error)
	Close()
}

// VirtualCursor is a pass over a virtual table.
type VirtualCursor interface {
	// Start begins a plan anew, before its first row.
	Start(ctx context.Context, plan int, args []Value) error
	// Next moves to the next row, if there is one.
	Next() (rowid int64, found bool, err error)
	// Column gives a value of the row, whose text lasts until the next call.
	Column(index int) Value
	Close()
}

// RowID stands for the rowid among the indexes of columns.
const RowID = -1

// Demand is what a statement wants of a virtual table.
type Demand struct {
	Constraints []Constraint
	// Order is by columns.
	Order []Order
	// Used has a bit for each column that is read. The last bit stands for all further ones.
	Used uint64
}

// Constraint is a column, an operator and a value that is not yet known.
type Constraint struct {
	Column int
	// Operator is as in SQL, or empty for a rare one.
	Operator string
	// Usable is false if the value comes from a table that is read later.
	Usable bool
}

// Order is a sort key.
type Order struct {
	Column     int
	Descending bool
}

// Plan is a way to read a virtual table.
type Plan struct {
	// Number is what Start is given.
	Number int
	// Arguments are the indexes of the constraints whose values Start is given. The table applies each of them exactly.
	Arguments []int
	// Ordered says that rows come in the order of the Demand.
	Ordered bool
	Cost    float64
}

var operators = map[C.uchar]string{2: "=", 4: ">", 8: "<=", 16: "<", 32: ">=", 64: "MATCH", 65: "LIKE", 66: "GLOB"}

// AddModule lets the connection read the virtual tables that were made with a module of that name.
func (c *Conn) AddModule(name string, module Module) {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	c.turn.Lock()
	defer c.turn.Unlock()
	C.daftui_add_module(c.db, text, C.uintptr_t(cgo.NewHandle(module)))
}

// Reentered gives the connection for a virtual table's calls to ReadAt, which have their turn already.
func (c *Conn) Reentered() *Conn { return &Conn{db: c.db} }

// attempt runs Go code for SQLite, through which no panic may pass, and leaves it any error.
func attempt(report func(message *C.char), work func() error) (status C.int) {
	var err error
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
		if err != nil {
			message := C.CString(err.Error())
			defer C.free(unsafe.Pointer(message))
			report(message)
			status = C.SQLITE_ERROR
		}
	}()
	err = work()
	return C.SQLITE_OK
}

func into(place **C.char) func(*C.char) {
	return func(message *C.char) { C.daftui_set_error(place, message) }
}

func held[T any](handle C.uintptr_t) T { return cgo.Handle(handle).Value().(T) }

//export daftuiConnect
func daftuiConnect(
	module C.uintptr_t, db *C.sqlite3, database, name *C.char, to *C.virtual_table, fault **C.char,
) C.int {
	return attempt(into(fault), func() error {
		table, err := held[Module](module)(C.GoString(database), C.GoString(name))
		if err != nil {
			return err
		}
		declaration := C.CString(table.Declaration())
		defer C.free(unsafe.Pointer(declaration))
		if status := C.sqlite3_declare_vtab(db, declaration); status != C.SQLITE_OK {
			table.Close()
			return statusError(status)
		}
		to.handle = C.uintptr_t(cgo.NewHandle(table))
		return nil
	})
}

//export daftuiRelease
func daftuiRelease(handle C.uintptr_t) {
	if closer, closes := cgo.Handle(handle).Value().(interface{ Close() }); closes {
		attempt(func(*C.char) {}, func() error { // It was only read, so nothing is lost.
			closer.Close()
			return nil
		})
	}
	cgo.Handle(handle).Delete()
}

//export daftuiBestIndex
func daftuiBestIndex(table *C.virtual_table, info *C.index_info) C.int {
	demand := Demand{Used: uint64(info.columns_used)}
	for _, c := range unsafe.Slice(info.constraints, info.constraint_count) {
		constraint := Constraint{Column: int(c.column), Operator: operators[c.operation], Usable: c.usable != 0}
		demand.Constraints = append(demand.Constraints, constraint)
	}
	for _, key := range unsafe.Slice(info.orders, info.order_count) {
		demand.Order = append(demand.Order, Order{int(key.column), key.descending != 0})
	}
	plan, possible := held[VirtualTable](table.handle).Plan(demand)
	if !possible {
		return C.SQLITE_CONSTRAINT
	}
	for i, constraint := range plan.Arguments {
		unsafe.Slice(info.usages, info.constraint_count)[constraint] = C.index_usage{argument: C.int(i + 1), omit: 1}
	}
	if info.number, info.cost = C.int(plan.Number), C.double(plan.Cost); plan.Ordered {
		info.ordered = 1
	}
	return C.SQLITE_OK
}

//export daftuiOpenCursor
func daftuiOpenCursor(table *C.virtual_table) C.uintptr_t {
	return C.uintptr_t(cgo.NewHandle(held[VirtualTable](table.handle).Open()))
}

//export daftuiFilter
func daftuiFilter(cursor *C.virtual_cursor, owner C.uintptr_t, plan, n C.int, args **C.sqlite3_value) C.int {
	status := attempt(into(&cursor.table.error), func() error {
		return held[VirtualCursor](cursor.handle).Start(held[*Cursor](owner).ctx, int(plan), valuesOf(args, n))
	})
	if status != C.SQLITE_OK {
		return status
	}
	return daftuiNext(cursor)
}

//export daftuiNext
func daftuiNext(cursor *C.virtual_cursor) C.int {
	return attempt(into(&cursor.table.error), func() error {
		rowid, found, err := held[VirtualCursor](cursor.handle).Next()
		if cursor.rowid, cursor.ended = C.longlong(rowid), 1; found {
			cursor.ended = 0
		}
		return err
	})
}

//export daftuiColumn
func daftuiColumn(cursor *C.virtual_cursor, result *C.sqlite3_context, index C.int) C.int {
	return attempt(into(&cursor.table.error), func() error {
		setResult(result, held[VirtualCursor](cursor.handle).Column(int(index)))
		return nil
	})
}

//export daftuiCall
func daftuiCall(function *C.table_function, result *C.sqlite3_context, n C.int, args **C.sqlite3_value) {
	attempt(func(message *C.char) { C.sqlite3_result_error(result, message, -1) }, func() error {
		value, err := held[VirtualTable](function.table.handle).Call(C.GoString(function.name), valuesOf(args, n))
		setResult(result, value)
		return err
	})
}

func valuesOf(args **C.sqlite3_value, n C.int) []Value {
	values := make([]Value, n)
	for i, arg := range unsafe.Slice(args, n) {
		switch values[i].Kind = Kind(C.sqlite3_value_type(arg)); values[i].Kind {
		case Integer:
			values[i].Int = int64(C.sqlite3_value_int64(arg))
		case Real:
			values[i].Real = float64(C.sqlite3_value_double(arg))
		case Text:
			text := unsafe.Pointer(C.sqlite3_value_text(arg))
			values[i].Text = C.GoStringN((*C.char)(text), C.sqlite3_value_bytes(arg))
		case Blob:
			values[i].Text = C.GoStringN((*C.char)(C.sqlite3_value_blob(arg)), C.sqlite3_value_bytes(arg))
		case Null:
		}
	}
	return values
}

func setResult(result *C.sqlite3_context, v Value) {
	switch v.Kind {
	case Integer:
		C.sqlite3_result_int64(result, C.longlong(v.Int))
	case Real:
		C.sqlite3_result_double(result, C.double(v.Real))
	case Text, Blob:
		bytes := (*C.char)(unsafe.Pointer(unsafe.StringData(v.Text)))
		C.daftui_result_bytes(result, C.int(v.Kind), bytes, C.int(len(v.Text)))
	case Null:
	}
}

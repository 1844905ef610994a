package record

import "reflect"

// Clone returns a copy of the run that shares nothing with it.
func (r *Run) Clone() *Run { return deepCopy(r) }

// Clone returns a copy of the operator and of everything below it.
func (o *Operator) Clone() *Operator { return deepCopy(o) }

// deepCopy goes by reflection, so that no field added later can be forgotten.
func deepCopy[T any](value T) T {
	unshare(reflect.ValueOf(&value).Elem())
	return value
}

// unshare replaces every pointer, slice and map inside value with a copy.
func unshare(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			own := reflect.New(value.Type().Elem())
			own.Elem().Set(value.Elem())
			unshare(own.Elem())
			value.Set(own)
		}
	case reflect.Slice:
		if !value.IsNil() {
			own := reflect.MakeSlice(value.Type(), value.Len(), value.Len())
			reflect.Copy(own, value)
			for i := range own.Len() {
				unshare(own.Index(i))
			}
			value.Set(own)
		}
	case reflect.Map: // A record's maps hold only text.
		if !value.IsNil() {
			own := reflect.MakeMapWithSize(value.Type(), value.Len())
			for key, entry := range value.Seq2() {
				own.SetMapIndex(key, entry)
			}
			value.Set(own)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				unshare(field)
			}
		}
	}
}

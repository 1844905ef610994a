package delta

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/store"
)

// vectorDescriptor says where a deletion vector is: a bitmap of the rows that are deleted from a data file.
type vectorDescriptor struct {
	StorageType, PathOrInlineDv      string
	Offset, SizeInBytes, Cardinality int64
}

// id tells the vectors of one file apart.
func (d *vectorDescriptor) id() vectorDescriptor {
	if d == nil {
		return vectorDescriptor{}
	}
	return vectorDescriptor{StorageType: d.StorageType, PathOrInlineDv: d.PathOrInlineDv, Offset: d.Offset}
}

// deletionVector implements fileset.Deletions.
type deletionVector struct {
	*vectorDescriptor
	store    store.Store
	dataFile string
	// path is empty for a vector that is inline.
	path string
}

func (t *table) deletions(d *vectorDescriptor, dataFile string) (_ fileset.Deletions, err error) {
	v := &deletionVector{vectorDescriptor: d, store: t.store, dataFile: dataFile}
	if d.SizeInBytes < 0 || d.SizeInBytes >= 1<<31 || d.Offset < 0 || d.Offset >= 1<<31 || d.Cardinality < 0 {
		return nil, v.damaged(errors.New("its size or its offset is out of range"))
	}
	switch d.StorageType {
	case "i":
	case "u":
		const encodedUUID = 20
		folder := d.PathOrInlineDv[:max(len(d.PathOrInlineDv)-encodedUUID, 0)]
		id, err := decodeZ85(d.PathOrInlineDv[len(folder):])
		if err != nil || len(id) != types.UUIDBytes {
			return nil, v.damaged(errors.New("its name is no UUID"))
		}
		name := fmt.Sprintf("%s/deletion_vector_%s.bin", folder, types.AppendUUID(nil, id))
		v.path = store.Join(t.root, strings.TrimPrefix(name, "/"))
	case "p":
		if v.path, err = decodePath(d.PathOrInlineDv); err != nil {
			return nil, v.damaged(err)
		}
		v.path, err = t.locate(v.path)
	default:
		err = lake.Unsupported(t.root, fmt.Sprintf("deletion vectors of the storage type %q", d.StorageType))
	}
	return v, err
}

func (v *deletionVector) damaged(cause error) error {
	if v.path == "" {
		return lake.Damaged("the deletion vector of "+v.dataFile, cause)
	}
	return lake.Damaged(fmt.Sprintf("the deletion vector of %s, in %s,", v.dataFile, v.path), cause)
}

func (v *deletionVector) Count() int64 { return v.Cardinality }

func (v *deletionVector) Open(ctx context.Context, account *memory.Account) (fileset.DeletedRows, error) {
	// The bitmap is about as large as its bytes, and both are held while it is parsed.
	loaded := &loadedVector{account: account, reserved: 2 * v.SizeInBytes}
	if err := account.Reserve(loaded.reserved); err != nil {
		return nil, err
	}
	data, err := v.read(ctx)
	if err == nil {
		loaded.positions, err = v.parse(data)
	}
	if err != nil {
		loaded.Close()
		return nil, err
	}
	return loaded, nil
}

// read gives a vector's bytes. In a file, they stand between their length and their checksum.
func (v *deletionVector) read(ctx context.Context) ([]byte, error) {
	if v.path == "" {
		data, err := decodeZ85(v.PathOrInlineDv)
		if err != nil || int64(len(data)) < v.SizeInBytes {
			return nil, v.damaged(errors.New("it is cut short, or is not Z85"))
		}
		return data[:v.SizeInBytes], nil
	}
	file, err := v.store.Open(ctx, store.Info{Path: v.path})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	offset := max(v.Offset, 1) // The file begins with the version of its format.
	if offset+v.SizeInBytes+8 > file.Info().Size {
		return nil, v.damaged(errors.New("it is cut short"))
	}
	framed := make([]byte, v.SizeInBytes+8)
	if err := file.ReadAt(ctx, framed, offset); err != nil {
		return nil, err
	}
	data, checksum := framed[4:len(framed)-4], framed[len(framed)-4:]
	if int64(binary.BigEndian.Uint32(framed)) != v.SizeInBytes ||
		binary.BigEndian.Uint32(checksum) != crc32.ChecksumIEEE(data) {
		return nil, v.damaged(errors.New("its length or its checksum is wrong"))
	}
	return data, nil
}

func (v *deletionVector) parse(data []byte) (*roaring64.Bitmap, error) {
	const portableMagic, headerBytes = 1681511377, 12
	if len(data) < headerBytes || binary.LittleEndian.Uint32(data) != portableMagic {
		return nil, fmt.Errorf("the deletion vector of %s is not in the portable Roaring format", v.dataFile)
	}
	if buckets := binary.LittleEndian.Uint64(data[4:]); buckets > uint64(len(data)) {
		return nil, v.damaged(errors.New("it is cut short"))
	}
	positions := roaring64.New()
	_, err := positions.ReadFrom(bytes.NewReader(data[4:]))
	if err == nil && positions.GetCardinality() != uint64(v.Cardinality) {
		err = fmt.Errorf("it has %d rows, and the log says %d", positions.GetCardinality(), v.Cardinality)
	}
	if err != nil {
		return nil, v.damaged(err)
	}
	return positions, nil
}

type loadedVector struct {
	positions *roaring64.Bitmap
	account   *memory.Account
	reserved  int64
}

func (l *loadedVector) Mark(_ context.Context, first, rows int64, bits []uint64) error {
	lake.MarkPositions(l.positions, first, rows, bits)
	return nil
}

func (l *loadedVector) Close() { l.account.Release(l.reserved) }

const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

// decodeZ85 reads ZeroMQ's base 85, which writes four bytes as five digits.
func decodeZ85(text string) (data []byte, _ error) {
	var word uint32
	for i := range len(text) {
		digit := strings.IndexByte(z85Digits, text[i])
		if digit < 0 || len(text)%5 != 0 {
			return nil, types.ErrSyntax
		}
		if word = word*85 + uint32(digit); i%5 == 4 {
			data, word = binary.BigEndian.AppendUint32(data, word), 0
		}
	}
	return data, nil
}

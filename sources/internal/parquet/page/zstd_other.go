//go:build !amd64

package page

import "github.com/klauspost/compress/zstd"

const hasKernels = false

type zstdStream struct{}

func (r *Reader) openZstd(*zstd.Header) (ours bool) { return false }

func (r *Reader) produceZstd(int) error { return errNotOurs }

# Small tables with duplicates, NULLs and keys of different widths.

statement ok
CREATE TABLE t (id INTEGER, a INTEGER, b BIGINT, c TEXT)

statement ok
INSERT INTO t VALUES (1, 1, 10, 'oak'), (2, 1, 20, 'elm'), (3, 2, 20, 'oak'), (4, 2, NULL, 'Ash'), (5, 3, 30, NULL),
  (6, NULL, 10, ''), (7, NULL, NULL, 'elm'), (8, 5, 50, 'fir')

statement ok
CREATE TABLE u (k INTEGER, a SMALLINT, x INTEGER, y DECIMAL(6,2))

statement ok
INSERT INTO u VALUES (1, 1, 10, 1.50), (2, 1, 10, 2.25), (3, 1, 40, NULL), (4, 2, NULL, 4.00), (5, 2, 20, -1.75), (6,
  4, 30, 0.10), (7, NULL, 50, 9.99)

statement ok
CREATE TABLE nil (a INTEGER, z TEXT)

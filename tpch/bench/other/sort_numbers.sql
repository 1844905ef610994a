-- A full sort of `lineitem` by two numbers
-- The offset leaves the last ten rows at SF1.
SELECT l_partkey, l_extendedprice FROM lineitem ORDER BY l_partkey, l_extendedprice OFFSET 6001205

-- The first line of each part, by `row_number`
SELECT count(*) AS parts, sum(l_quantity) AS quantity
FROM (
  SELECT l_quantity, row_number() OVER (PARTITION BY l_partkey ORDER BY l_shipdate, l_orderkey, l_linenumber) AS n
  FROM lineitem
) AS numbered
WHERE n = 1

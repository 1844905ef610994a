-- Which nations bought the parts that are nearly out of stock?
WITH low AS (
  SELECT ps_partkey
  FROM partsupp
  GROUP BY ps_partkey
  HAVING max(ps_availqty) < 1500
)
SELECT n_name, count(*) AS lines, sum(l_extendedprice) AS spent
FROM low
JOIN lineitem ON l_partkey = ps_partkey
JOIN orders ON o_orderkey = l_orderkey
JOIN customer ON c_custkey = o_custkey
JOIN nation ON n_nationkey = c_nationkey
WHERE o_totalprice / 1000 > 20 AND lower(c_mktsegment) LIKE '%i%'
GROUP BY n_name
ORDER BY spent DESC

-- `CUBE` of three keys over four tables
SELECT n_name, o_orderpriority, l_shipmode, sum(l_extendedprice) AS price
FROM lineitem
JOIN orders ON o_orderkey = l_orderkey
JOIN customer ON c_custkey = o_custkey
JOIN nation ON n_nationkey = c_nationkey
GROUP BY CUBE (n_name, o_orderpriority, l_shipmode)
ORDER BY price DESC, 1, 2, 3
LIMIT 20

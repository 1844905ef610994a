-- Two conditions nearly exclude each other, and two others repeat each other
SELECT o_orderpriority, count(*) AS lines, sum(sold.l_quantity) AS quantity
FROM lineitem AS odd
JOIN lineitem AS sold ON sold.l_partkey = odd.l_partkey
JOIN orders ON o_orderkey = sold.l_orderkey
WHERE odd.l_quantity <= 21 AND odd.l_extendedprice >= 43900
  AND o_orderstatus = 'F' AND o_orderdate < DATE '1995-03-01'
GROUP BY o_orderpriority
ORDER BY o_orderpriority

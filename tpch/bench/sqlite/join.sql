-- Join two tables
SELECT o_orderpriority, count(*) AS lines
FROM lineitem JOIN orders ON o_orderkey = l_orderkey
WHERE l_receiptdate > l_commitdate
GROUP BY o_orderpriority
ORDER BY o_orderpriority

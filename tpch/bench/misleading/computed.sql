-- A computed test keeps almost nothing, and two `LIKE`s keep everything
SELECT c_nationkey, count(*) AS lines, sum(sold.l_extendedprice) AS price
FROM lineitem AS slow
JOIN lineitem AS sold ON sold.l_partkey = slow.l_partkey
JOIN orders ON o_orderkey = sold.l_orderkey
JOIN customer ON c_custkey = o_custkey
WHERE (slow.l_receiptdate - slow.l_commitdate) * slow.l_quantity > 5700
  AND o_clerk LIKE '%#%' AND c_comment LIKE '% %'
GROUP BY c_nationkey
ORDER BY c_nationkey

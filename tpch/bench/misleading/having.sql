-- One `HAVING` keeps a handful, and another nearly all
WITH cheap_parts AS (
  SELECT ps_partkey FROM partsupp GROUP BY ps_partkey HAVING max(ps_supplycost) < 150
), regulars AS (
  SELECT o_custkey AS custkey FROM orders GROUP BY o_custkey HAVING count(*) > 2 AND min(o_totalprice) < 300000
)
SELECT l_shipmode, count(*) AS lines, max(o_totalprice) AS largest_order
FROM regulars
JOIN orders ON o_custkey = custkey
JOIN lineitem ON l_orderkey = o_orderkey
JOIN cheap_parts ON ps_partkey = l_partkey
GROUP BY l_shipmode
ORDER BY l_shipmode

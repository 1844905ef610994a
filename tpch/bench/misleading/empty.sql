-- No row passes
SELECT n_name, count(*) AS lines
FROM partsupp
JOIN lineitem ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey
JOIN orders ON o_orderkey = l_orderkey
JOIN customer ON c_custkey = o_custkey
JOIN nation ON n_nationkey = c_nationkey
WHERE ps_availqty + ps_supplycost < 0 AND c_address LIKE '%_%' AND o_comment LIKE '% %'
GROUP BY n_name
ORDER BY n_name

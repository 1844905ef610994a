-- A many-to-many join explodes unless one side goes first
SELECT s_nationkey, count(*) AS pairs
FROM supplier
JOIN customer ON c_nationkey = s_nationkey
JOIN orders ON o_custkey = c_custkey
WHERE s_phone LIKE '%-%' AND o_totalprice / (1 + o_shippriority) > 480000
GROUP BY s_nationkey
ORDER BY s_nationkey

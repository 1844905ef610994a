-- What was shipped in one week, by the customer's nation?
SELECT n_name, count(*) AS items, sum(l_extendedprice) AS revenue
FROM lineitem
JOIN orders ON o_orderkey = l_orderkey
JOIN customer ON c_custkey = o_custkey
JOIN nation ON n_nationkey = c_nationkey
WHERE l_shipdate BETWEEN DATE '1995-06-05' AND DATE '1995-06-11'
GROUP BY n_name
ORDER BY revenue DESC

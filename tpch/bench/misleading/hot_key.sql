-- A computed key has one value in four rows of five
WITH buyers AS (
  SELECT c_custkey, CASE WHEN c_acctbal > 1200 THEN 0 ELSE c_custkey END AS account FROM customer
), sellers AS (
  SELECT s_suppkey, CASE WHEN s_acctbal > 1200 THEN 0 ELSE s_suppkey END AS account
  FROM supplier
  WHERE s_suppkey % 1000 = 0
)
SELECT count(*) AS lines, sum(l_extendedprice) AS price
FROM buyers
JOIN sellers USING (account)
JOIN orders ON o_custkey = c_custkey
JOIN lineitem ON l_orderkey = o_orderkey AND l_suppkey = s_suppkey

-- `lag` over each customer's orders
SELECT count(gap) AS gaps, max(gap) AS longest
FROM (
  SELECT o_orderdate - lag(o_orderdate) OVER (PARTITION BY o_custkey ORDER BY o_orderdate) AS gap FROM orders
) AS gaps

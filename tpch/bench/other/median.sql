-- `median` of `lineitem` in three groups
SELECT l_returnflag, median(CAST(l_extendedprice AS DOUBLE PRECISION)) AS price
FROM lineitem
GROUP BY l_returnflag
ORDER BY l_returnflag

-- `arg_max` for each part
SELECT count(*) AS parts, max(latest) AS comment
FROM (SELECT arg_max(l_comment, 8 * l_orderkey + l_linenumber) AS latest FROM lineitem GROUP BY l_partkey) AS g

-- `count(DISTINCT)` of `l_orderkey` and of `l_comment`
SELECT count(DISTINCT l_orderkey) AS orders, count(DISTINCT l_comment) AS comments FROM lineitem

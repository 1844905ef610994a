-- `approx_count_distinct` of `l_comment`
-- Each engine has its own estimate, so the answer is only whether that is plausible.
SELECT approx_count_distinct(l_comment) BETWEEN count(*) / 4 AND 2 * count(*) AS plausible FROM lineitem

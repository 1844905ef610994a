-- `regexp_replace` with groups
SELECT max(regexp_replace(o_comment, '([a-z]+) ([a-z]+)', '\2 \1')) AS swapped FROM orders

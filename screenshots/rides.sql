-- A year of made-up rides, for the picture of a profile.
WITH drawn AS (
  SELECT i, i / 1200000.0::float8 AS year_share, random() AS a, random() AS b, random() AS c,
    random() + random() + random() + random() - 2 AS bell
  FROM range(1200000) AS r(i)
), rides AS (
  SELECT *, exp(1.1 + bell * 0.75) AS km,
    DATE '2024-01-01' + floor((year_share + sin(year_share * 2 * pi()) * 0.08) * 366)::int AS day
  FROM drawn
)
SELECT
  i + 1 AS ride_id,
  day,
  1 + floor(a * a * a * 90000)::int AS rider_id,
  (['Lisbon', 'Porto', 'Braga', 'Coimbra', 'Faro'])[1 + floor(b * b * 5)::int] AS city,
  km::decimal(6, 1) AS distance_km,
  (2.5 + km * 1.1 + c * 2)::decimal(8, 2) AS fare,
  CASE WHEN c < 0.62 THEN 5 - floor(a * b * 5)::int END AS rating,
  {'method': CASE WHEN a < 0.71 THEN 'card' WHEN a < 0.93 THEN 'wallet' ELSE 'cash' END,
   'tip': floor(b * c * 6)::int} AS payment,
  CASE WHEN b < 0.04 THEN 'PROMO-' || floor(a * 4000)::int END AS promo_code,
  c > 0.97 AS cancelled,
  strftime(day, '%Y-%m') AS month
FROM rides
ORDER BY i

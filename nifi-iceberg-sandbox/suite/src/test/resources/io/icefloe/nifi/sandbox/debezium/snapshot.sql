-- What the source holds before the connectors start.
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE EXTENSION hstore;
CREATE EXTENSION ltree;

CREATE TABLE typed (
  id int PRIMARY KEY,
  flag boolean, small smallint, big bigint, single real, twice double precision,
  price numeric(12, 2), whole numeric(10), free numeric, cash money,
  note text, code char(3), feeling mood, token uuid, doc json, docb jsonb, markup xml,
  address inet, span int4range, pairs hstore, path ltree, spot point,
  raw bytea, one_bit bit(1), bits bit(10),
  day date, clock time, clock3 time(3), clock_tz timetz,
  stamp timestamp, stamp3 timestamp(3), instant timestamptz, period interval,
  ints int[], texts text[], prices numeric(12, 2)[], tokens uuid[], days date[],
  stamps timestamp[], instants timestamptz[]
);
INSERT INTO typed VALUES
  (1, true, 1, 9007199254740993, 1.1, 0.1,
   20.00, 1234, 3.14159, 12.34,
   'naïve 数据 😀', 'ab', 'glad', 'f81d4fae-7dec-11d0-a765-00a0c91e6bf6', '{"a": [1, 2.50]}',
   '{"b": null}', '<a>1</a>',
   '10.0.0.1', '[1,5)', 'k=>v', 'a.b', '(1.5,2)',
   '\xdeadbeef', B'1', B'1000000011',
   '2024-03-01', '10:00:00.123456', '10:00:00.123', '18:00:00.5+08',
   '2024-03-01 10:00:00.123456', '2024-03-01 10:00:00.123', '2024-03-01 10:00:00.123456+00',
   '3 days 04:05:06.5',
   '{1,NULL,3}', '{a,"b,c",NULL}', '{1.50,-2.25}', '{f81d4fae-7dec-11d0-a765-00a0c91e6bf6}',
   '{2024-03-01}', '{"2024-03-01 10:00:00.123"}', '{"2024-03-01 10:00:00+00"}'),
  -- Negative numbers, and times before 1970. Shanghai kept local mean time until 1901.
  (2, false, -32768, -9223372036854775808, '-Infinity', 'NaN',
   -9999999999.99, -1, -0.000000001, -0.01,
   '2024-03-01', '007', 'sad', '00000000-0000-0000-0000-000000000000', '7', '"text"', '<b/>',
   '::1', 'empty', 'k=>NULL', 'c', '(0,-1)',
   '\xfbfffe00', B'0', B'0000000001',
   '1899-12-31', '23:59:59.999999', '00:00:00.001', '23:30:00-05',
   '1969-12-31 23:59:59.999', '1899-12-31 12:00:00.5', '1899-12-31 12:00:00.000001+00',
   '-01:00:00',
   '{-1}', '{""}', '{0}', '{NULL}',
   '{1969-12-31,NULL}', '{"1969-07-20 20:17:40"}', '{"1969-07-20 20:17:40+00"}'),
  -- Empty values and zeros, and an hour that Shanghai's clocks skipped.
  (3, false, 0, 0, 0, 0,
   0, 0, 0, 0,
   '', '', 'sad', 'ffffffff-ffff-ffff-ffff-ffffffffffff', '{}', '[]', '',
   '0.0.0.0', '(,)', '', '', '(0,0)',
   '', B'0', B'0000000000',
   '1970-01-01', '00:00', '00:00', '00:00+00',
   '1988-04-17 02:30:00', '1970-01-01 00:00', '1970-01-01 00:00+00',
   '0',
   '{}', '{}', '{}', '{}', '{}', '{}', '{}');
INSERT INTO typed (id) VALUES (0), (4), (5), (6);

-- Every row but the first has a value that no Iceberg date or timestamp holds.
CREATE TABLE endless (id int PRIMARY KEY, day date, stamp timestamp, stamp3 timestamp(3), instant timestamptz);
INSERT INTO endless VALUES
  (1, '2024-03-01', '2024-03-01 10:00', '2024-03-01 10:00', '2024-03-01 10:00+00'),
  (2, 'infinity', NULL, NULL, NULL), (3, '-infinity', NULL, NULL, NULL),
  (4, NULL, 'infinity', NULL, NULL), (5, NULL, '-infinity', NULL, NULL),
  (6, NULL, NULL, 'infinity', NULL), (7, NULL, NULL, '-infinity', NULL),
  (8, NULL, NULL, NULL, 'infinity'), (9, NULL, NULL, NULL, '-infinity');

-- The replica's key is id here too, but that is not the replica identity.
CREATE TABLE misfit (serial_no serial PRIMARY KEY, id int NOT NULL, note text);
INSERT INTO misfit (id, note) VALUES (0, 'stays'), (7, 'goes');

-- Each row has one value that is stored out of line, and so is not logged when another changes.
CREATE TABLE large (id int PRIMARY KEY, n int, note text, raw bytea, doc jsonb, ints int[], texts text[], tokens uuid[], pairs hstore);
CREATE TEMPORARY TABLE noise AS SELECT i, md5(i::text) AS word FROM generate_series(1, 500) i;
INSERT INTO large (id, note) SELECT 1, string_agg(word, '') FROM noise;
INSERT INTO large (id, raw) SELECT 2, decode(string_agg(word, ''), 'hex') FROM noise;
INSERT INTO large (id, doc) SELECT 3, jsonb_agg(word) FROM noise;
INSERT INTO large (id, ints) SELECT 4, array_agg(hashtext(word || k)) FROM noise, generate_series(1, 4) k;
INSERT INTO large (id, texts) SELECT 5, array_agg(word) FROM noise;
INSERT INTO large (id, tokens) SELECT 6, array_agg(word::uuid) FROM noise;
INSERT INTO large (id, pairs) SELECT 7, hstore(array_agg(word)) FROM noise;

-- The same large values, for a replica that updates only the columns that are present.
CREATE TABLE rekeyed (LIKE large INCLUDING ALL);
INSERT INTO rekeyed SELECT * FROM large;

CREATE TABLE finished (id int PRIMARY KEY);
CREATE PUBLICATION dbz_publication FOR ALL TABLES;

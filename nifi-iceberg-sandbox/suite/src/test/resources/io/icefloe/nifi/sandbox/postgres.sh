# Runs a new PostgreSQL server until standard input closes, which the operating system does for us
# however the parent ends. Postgres.java sets PATH, HOST, PORT, PGUSER and PGPASSWORD.
set -eu

# The data is not kept in the checkout, which the user "postgres" may be unable to enter.
data=$(mktemp -d)
trap 'pg_ctl stop --pgdata="$data" --mode=immediate || true; rm -rf "$data"' EXIT
trap exit HUP INT TERM

echo "$PGPASSWORD" | initdb --pgdata="$data" --username="$PGUSER" --pwfile=/dev/stdin \
  --auth=scram-sha-256 --encoding=UTF8 --locale=C --no-sync
postgres -D "$data" -h "$HOST" -p "$PORT" -c unix_socket_directories= -c fsync=off \
  -c timezone=UTC -c wal_level=logical -c max_replication_slots=32 -c max_wal_senders=32 &

read -r _ || true

#!/bin/sh
# Finds or installs the Temporal CLI, and runs a dev server that is prepared for Tidemill.
set -eu

VERSION=1.7.0
RELEASES=${TIDEMILL_TEMPORAL_MIRROR:-https://github.com/temporalio/cli/releases/download}
RETENTION=8760h

usage() {
  cat <<'END'
Usage: temporal-dev.sh [start] [--db FILE] [--port PORT] [--ui-port PORT]
       temporal-dev.sh install

start    Runs the server on loopback until it is interrupted. By default the ports are
         7233 and 8233, and the database is in the cache folder.
install  Installs the Temporal CLI unless there is one, and prints its path.
END
}

main() {
  case ${1:-} in
    install)
      find_cli
      printf '%s\n' "$cli"
      ;;
    help | -h | --help) usage ;;
    start) shift && start "$@" ;;
    *) start "$@" ;;
  esac
}

start() {
  db=$(cache_folder)/temporal.db port=7233 ui_port=''
  while [ $# -gt 0 ]; do
    case $#:$1 in
      1:*) usage >&2 && exit 2 ;;
      *:--db) db=$(absolute "$2") ;;
      *:--port) port=$2 ;;
      *:--ui-port) ui_port=$2 ;;
      *) usage >&2 && exit 2 ;;
    esac
    shift 2
  done
  find_cli
  folder=$(dirname "$db")
  mkdir -p "$folder"
  cd "$folder"
  prepared=$db.prepared
  [ -s "$db" ] || rm -f "$prepared"
  is_usable=''
  if [ -e "$prepared" ] || [ ! -s "$db" ]; then is_usable=1; fi

  # The server takes this process over, so that its pid is ours and signals reach it directly.
  output=$folder/.output-$$
  rm -f "$output"
  mkfifo "$output"
  accompany <"$output" &
  # Collecting garbage less often saves the server much of its CPU time.
  export GOGC="${GOGC:-400}" GOMEMLIMIT="${GOMEMLIMIT:-768MiB}"
  exec "$cli" server start-dev --ip 127.0.0.1 --port "$port" ${ui_port:+--ui-port "$ui_port"} \
    --db-filename "$db" --sqlite-pragma journal_mode=WAL --sqlite-pragma synchronous=FULL \
    --dynamic-config-value history.transferProcessorMaxPollRPS=1000 \
    --dynamic-config-value system.enableActivityEagerExecution=true --dynamic-config-value history.maxInFlightUpdates=200 \
    --dynamic-config-value matching.numTaskqueueReadPartitions=1 --dynamic-config-value matching.numTaskqueueWritePartitions=1 \
    --search-attribute TidemillRepository=Keyword --search-attribute TidemillStory=Keyword \
    --search-attribute TidemillState=Keyword --search-attribute TidemillNeedsPerson=Bool >"$output"
}

# Reads the server's stdout. The first line proves that the port is our server's, and nobody else's.
accompany() {
  rm -f "$output"
  IFS= read -r first_line || return 0
  printf '%s\n' "$first_line"
  # A new database has the attributes, and one that has worked most likely needs nothing put right, so nobody waits.
  if [ -n "$is_usable" ]; then prepare & fi
  if [ -n "$is_usable" ] || prepare; then
    echo "Ready for Tidemill at 127.0.0.1:$port"
  else
    echo 'The server could not be prepared.' >&2
    kill $$
  fi
  end_with_folder >/dev/null 2>&1 &
  cat
  kill $! 2>/dev/null
}

# `--search-attribute` has no effect on a database that exists already.
prepare() {
  operator namespace update --retention "$RETENTION" &&
    operator search-attribute create --name TidemillRepository --type Keyword \
      --name TidemillStory --type Keyword --name TidemillState --type Keyword \
      --name TidemillNeedsPerson --type Bool &&
    touch "$prepared"
}

# With no TEMPORAL_* variables and no profile, which are meant for another cluster.
operator() {
  for _ in 1 2 3; do
    env -i PATH="$PATH" HOME="$folder" "$cli" operator "$@" \
      --address "127.0.0.1:$port" --namespace default </dev/null >/dev/null && return
    sleep 1
  done
  return 1
}

# A server whose folder was deleted is of no use, and nothing else knows of it any more.
# It gets no chance to tidy up, since its paths may belong to a new server by now.
end_with_folder() {
  while [ . -ef "$folder" ]; do sleep 1; done
  kill -KILL $$
}

find_cli() {
  if cli=$(command -v temporal); then
    cli=$(absolute "$cli")
  else
    cli=$(cache_folder)/temporal-$VERSION/temporal
    [ -x "$cli" ] || (install_cli)
  fi
}

# Each installer works in a folder of its own and ends with one rename, so several can run at once.
install_cli() {
  echo "Installing Temporal CLI $VERSION into $(dirname "$cli")" >&2
  mkdir -p "$(dirname "$cli")"
  work=$(mktemp -d "$cli.XXXXXX") || fail 'The cache folder is not writable.'
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM
  from_conda_forge || from_release
  "$work/temporal" --version >/dev/null || fail 'The Temporal CLI that was fetched does not run here.'
  [ -x "$cli" ] || mv -f "$work/temporal" "$cli"
}

from_conda_forge() {
  conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  CONDA_PKGS_DIRS=$work/packages MAMBA_ROOT_PREFIX=$work/root CONDA_REGISTER_ENVS=false \
    "$conda" create --yes --quiet --prefix "$work/env" --override-channels --channel conda-forge \
    "temporalio-cli=$VERSION" </dev/null >&2 && mv "$work/env/bin/temporal" "$work/temporal"
}

from_release() {
  case $(uname -s) in
    Linux) system=linux ;;
    Darwin) system=darwin ;;
    *) fail "Temporal has no release for $(uname -s)." ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) machine=amd64 ;;
    aarch64 | arm64) machine=arm64 ;;
    *) fail "Temporal has no release for $(uname -m)." ;;
  esac
  archive=temporal_cli_${VERSION}_${system}_$machine.tar.gz
  download checksums.txt
  download "$archive"
  published=$(awk -v name="$archive" '$2 == name { print $1 }' "$work/checksums.txt")
  actual=$({ sha256sum || shasum -a 256; } <"$work/$archive" 2>/dev/null | awk '{ print $1 }')
  if [ -z "$published" ] || [ "$published" != "$actual" ]; then
    fail "$archive does not match its published checksum."
  fi
  tar -xzf "$work/$archive" -C "$work" temporal || fail "$archive cannot be unpacked."
}

download() {
  url=$RELEASES/v$VERSION/$1
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --retry 2 --connect-timeout 20 --output "$work/$1" "$url"
  elif command -v wget >/dev/null; then
    wget -q -T 20 -O "$work/$1" "$url"
  else
    # Last, since Node's own client takes no proxy from the environment.
    node -e 'fetch(process.argv[1]).then((reply) => reply.ok ? stream.promises.pipeline(reply.body, process.stdout) : process.exit(1))' \
      "$url" >"$work/$1" 2>/dev/null
  fi || fail "$url cannot be downloaded."
}

cache_folder() {
  case $(uname -s) in
    Darwin) absolute "${XDG_CACHE_HOME:-${HOME:-}/Library/Caches}/tidemill" ;;
    *) absolute "${XDG_CACHE_HOME:-${HOME:-}/.cache}/tidemill" ;;
  esac
}

absolute() {
  case $1 in
    /*) printf '%s\n' "$1" ;;
    *) printf '%s\n' "$PWD/$1" ;;
  esac
}

fail() {
  printf '%s\n%s\n' "$1" 'Install the Temporal CLI yourself, and put it on PATH as "temporal".' >&2
  exit 1
}

main "$@"

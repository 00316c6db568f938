#!/bin/sh
# Stands first on PATH under the name of a program, which it then becomes. So it sees the program's arguments,
# and the variables that the command itself has set, as in `PYTHONPATH=. pytest`.

# A version manager looks its program up on PATH again, and must not come back here.
leave_path() {
  set -- ":$PATH:" "/test-runners/shims/${0##*/}:"
  while [ "${1#*"$2"}" != "$1" ]; do
    set -- "${1%%"$2"*}" "$2" "${1#*"$2"}"
    set -- "${1%:*}:$3" "$2"
  done
  PATH=${1#:}
  PATH=${PATH%:}
}

# Cargo refuses two runners that match by `cfg`.
has_cargo_runner() {
  set -- "$PWD/"
  while [ "$1" != "${1%/*}" ]; do
    set -- "${1%/*}"
    grep -qs '^[^#]*runner' "$1/.cargo/config" "$1/.cargo/config.toml" && return
  done
  set -- "${CARGO_HOME:-$HOME/.cargo}"
  grep -qs '^[^#]*runner' "$1/config" "$1/config.toml"
}

# Runs the program with one more option after its `test` command, if that is the command.
run_with() {
  tidemill_option=$1 tidemill_previous=
  shift
  for tidemill_word; do
    shift
    set -- "$@" "$tidemill_word"
    case ${tidemill_option:+wanted}:$tidemill_previous:$tidemill_word in
      :* | *:-C:* | *:--color:* | wanted:"$tidemill_previous":[-+]*) ;;
      *:test | *:t)
        # Go starts no test binary for a package without tests.
        [ "${0##*/}" = go ] && true >"$TIDEMILL_TESTS/go-$$.jsonl"
        set -- "$@" "$tidemill_option"
        tidemill_option=
        ;;
      *) tidemill_option= ;;
    esac
    tidemill_previous=$tidemill_word
  done
  exec "${0##*/}" "$@"
}

leave_path
case ${TIDEMILL_TESTS:+${0##*/}} in
  node)
    case " $* $NODE_OPTIONS " in
      # Node's permission model would forbid it to read the preload.
      *" --permission "* | *" --experimental-permission "*)
        NODE_OPTIONS=${NODE_OPTIONS#"$TIDEMILL_PRELOAD"}
        ;;
      *"$TIDEMILL_PRELOAD"*) ;;
      *) export NODE_OPTIONS="$TIDEMILL_PRELOAD${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
    esac
    ;;
  py* | uv | poetry)
    case $PYTHONPATH in
      "$TIDEMILL_TEST_TOOLS/python"*) ;;
      *) export PYTHONPATH="$TIDEMILL_TEST_TOOLS/python${PYTHONPATH:+:$PYTHONPATH}" ;;
    esac
    ;;
  go)
    case " $* $GOFLAGS GOARCH=$GOARCH " in
      # These have a program of their own to start the test binary, or run no test.
      *" -exec"[\ =]* | *" --exec"[\ =]* | *" GOARCH=wasm "* | *" -c "* | *" -list"[\ =]*) ;;
      # Being verbose would change what these print.
      *" -bench"[\ =]* | *" -fuzz"[\ =]*) ;;
      # Go's cache of test results is keyed by this option, so its last word keeps the cache from answering.
      *) run_with "-exec=\"$TIDEMILL_NODE\" \"$TIDEMILL_TEST_TOOLS/go.cjs\" \"$TIDEMILL_TESTS/$$\"" "$@" ;;
    esac
    ;;
  cargo)
    case " $* " in
      *" --config"*runner*) ;;
      *)
        has_cargo_runner ||
          run_with "--config=target.'cfg(all())'.runner=[\"$TIDEMILL_NODE\", \"$TIDEMILL_TEST_TOOLS/cargo.cjs\"]" "$@"
        ;;
    esac
    ;;
esac
exec "${0##*/}" "$@"

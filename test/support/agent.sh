# The scripted agent of the end-to-end tests. A test's own moves follow it, as arms of a `case` on "STORY ROLE N".
story=$TIDEMILL_STORY role=$TIDEMILL_ROLE
stem=$NOTES/$(printf %s "$story" | tr -c 'A-Za-z0-9_-' _).$role
n=1
# With noclobber, parallel calls of one role get different numbers.
until (set -C && : >"$stem.$n") 2>/dev/null; do n=$((n + 1)); done
cat >"$stem.$n"
echo "+ $story $role $$" >>"$NOTES/calls"
trap 'echo "- $story $role $$" >>"$NOTES/calls"' EXIT

say() { printf %s "$1" >"$TIDEMILL_REPLY"; }
# reply OUTCOME SUMMARY [FURTHER JSON FIELDS]
reply() { say "{\"outcome\":\"$1\",\"summary\":\"$2\"${3:+,$3}}"; }
build() { mkdir -p src && echo "$story" >>"src/$story.txt"; }
prompted() { grep -q -- "$1" "$stem.$n"; }

# Flags let a test and its agents wait for each other. A flag holds the pid of whoever raised it.
# In the sandbox, that pid means something only together with the job's mark.
raise() { printf %s "$TIDEMILL_JOB" >"$NOTES/.$1.job" && echo "${2:-$$}" >"$NOTES/.$1.$$" && mv "$NOTES/.$1.$$" "$NOTES/$1"; }
raised() { [ -e "$NOTES/$1" ]; }
wait_for() { until raised "$1" || [ ! -d "$NOTES" ]; do sleep 0.1; done; }

as_usual() {
  case $role in
    qa)
      met=$(grep -o '"text"' "$TIDEMILL_REQUEST" | sed 's/.*/{"met":true,"evidence":"in the diff"}/' | paste -sd, -)
      reply ok 'All met' "\"criteria\":[$met]"
      ;;
    implement) build && reply ok "Built $story" ;;
    *) reply ok "Fine by $role" ;;
  esac
}

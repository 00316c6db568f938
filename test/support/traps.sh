# The shell side of traps.ts.

# Succeeds if the trap was armed, once the test has done its worst.
spring() {
  [ -e "$NOTES/$1.armed" ] && mv "$NOTES/$1.armed" "$NOTES/$1.sprung" 2>/dev/null || return 1
  echo $$ >"$NOTES/$1"
  until [ -e "$NOTES/$1.over" ] || [ ! -d "$NOTES" ]; do sleep 0.05; done
}

trapped_git() {
  case " $* " in
    *' update-ref '* | *' commit-tree '*) input=$(cat) ;;
    *' read-tree '* | *' write-tree '* | *' unpack-objects '*) input= ;;
    *) exec "$GIT" "$@" ;;
  esac
  case "$* $input" in
    *'create refs/heads/tidemill/'*) effect=open ;;
    *'update refs/heads/tidemill/'*) effect=move ;;
    *'create refs/tidemill/'*/work/*) effect=save ;;
    *'delete refs/tidemill/'*/work/*) effect=tidy ;;
    *Tidemill-Story:*) effect=stack ;;
    *' read-tree '*) effect=checkout ;;
    *' write-tree '*) effect=snapshot ;;
    *' unpack-objects '*) effect=send ;;
    *) effect=other ;;
  esac
  spring "before-$effect" && exit 1
  if [ -n "$input" ]; then printf '%s\n' "$input" | "$GIT" "$@"; else "$GIT" "$@"; fi || exit
  spring "after-$effect"
  exit 0
}

# Comes before each block of the manual, and stands in for the reader's hands.
set -Eeuo pipefail
trap 'echo "failed: $BASH_COMMAND" >&2' ERR

# Packages are the repository's, and files are the working folder's.
go() {
	case $1 in
	install)
		command go -C "$REPOSITORY" install -ldflags=-w "${@:2}"
		;;
	run)
		go install "$2"
		local program=$GOBIN/${2##*/}
		# A window closes after two frames, the streamed world is a small one, and nothing pauses.
		case $2 in
		*/viewer-*) "$program" --frames 2 --size 64x64 "${@:3}" ;;
		*/streaming) RESMGR_PROFILE=small.toml "$program" --frames 2 --size 64x64 "${@:3}" ;;
		*/deferred) "$program" "${@:3}" --frames 2 --size 64x64 --texels 64 ;;
		*/virtual) "$program" "${@:3}" --frames 2 --size 64x64 ;;
		*/shared-gpu) "$program" "${@:3}" --pause 0 ;;
		*/on) (cd "$REPOSITORY" && "$program" "${@:3}") ;; # under -trimpath it finds its C files by the working folder
		*) "$program" "${@:3}" ;;
		esac
		;;
	*)
		command go "$@"
		;;
	esac
}

# run_edited PACKAGE COMMENT runs a program with $BLOCK in place of the line of its main.go that has the comment.
run_edited() {
	local source=$REPOSITORY/${1#./}/main.go
	sed -e "/$2/{r $BLOCK" -e 'd;}' "$source" >edited.go
	jq -n --arg from "$source" --arg to "$PWD/edited.go" '{Replace: {($from): $to}}' >overlay.json
	command go -C "$REPOSITORY" build -ldflags=-w -overlay "$PWD/overlay.json" -o "$PWD/edited" "$1"
	./edited
}

# The daemon runs as in another terminal, until the block ends.
resmgr() {
	if [ "$1" != daemon ]; then
		command resmgr "$@"
		return
	fi
	"$GOBIN/resmgr" "$@" &
	daemon=$!
	until command resmgr status >/dev/null 2>&1; do
		kill -0 "$daemon"
		sleep 0.05
	done
	trap 'kill "$daemon"; wait "$daemon"' EXIT
}


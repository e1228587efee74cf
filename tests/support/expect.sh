# For the tests that run commands as a user does.
set -euo pipefail

# expect STATUS WORDS COMMAND... leaves what the command printed in $output.
expect() {
    local status=0
    output=$("${@:3}" 2>&1) || status=$?
    if ((status != $1)) || [[ $output != *"$2"* ]]; then
        printf '%s\n%s gave status %d; wanted %d and "%s"\n' "$output" "${*:3}" "$status" "$1" "$2"
        exit 1
    fi
}

# said WORDS and never_said WORDS look at the same output again.
said() { [[ $output == *"$1"* ]] || { printf '%s\nwanted "%s"\n' "$output" "$1" && exit 1; }; }
never_said() { [[ $output != *"$1"* ]] || { printf '%s\ndid not want "%s"\n' "$output" "$1" && exit 1; }; }

enter_scratch_folder() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"
}

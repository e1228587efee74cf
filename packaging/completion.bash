# Bash completion for ballast. The words come from the command's own help.
_ballast() {
    local word=${COMP_WORDS[COMP_CWORD]} words=
    if ((COMP_CWORD == 1)); then
        words=$("$1" --help | awk '/^  [a-z-]/ { print $1 }')
    elif [[ $word == -* ]]; then
        words="--help $("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE '^  --[a-z-]+')"
    elif [[ ${COMP_WORDS[1]} == bench ]]; then
        words=$("$1" bench --list | grep -v '^ ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _ballast ballast

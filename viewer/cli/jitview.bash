# shellcheck shell=bash
# Completion for jitview. It asks jitview for the options and for their values.

_jitview() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} choices='' prefix='' i
    [[ $word == = ]] && word=
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        COMPREPLY=()
        ((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return
    done
    [[ $option == -p || $option == --print ]] && prefix=${word%"${word##*,}"}
    if [[ $word == -* ]]; then
        choices="--help $("$1" --complete=-)"
    elif [[ $option == -?* ]]; then
        choices=$("$1" --complete="$option")
    fi
    mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$choices" -- "${word#"$prefix"}")
}

complete -o default -F _jitview jitview

# shellcheck shell=bash
# Completion for jitview. Options, views, VMs and log types come from its --help.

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
    case $option in
    -p | --print)
        prefix=${word%"${word##*,}"}
        choices=$("$1" --help | sed -n '/^Views:/,/^$/{s/topN/top10/;s/^  \([^ ]*\).*/\1/p}')
        ;;
    --format) choices='text json csv markdown' ;;
    --import) choices=$("$1" --help | sed -n 's/,//g;s/^Log types: //p') ;;
    --vm) choices=$("$1" --help | sed -n 's/,//g;s/^VMs: //p') ;;
    --export) choices='chrome folded pprof' ;;
    --stacks) choices='time exits phases' ;;
    *) [[ $word != -* ]] || choices=$("$1" --help | grep -o -- '--[a-z][a-z-]*' | sort -u) ;;
    esac
    mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$choices" -- "${word#"$prefix"}")
}

complete -o default -F _jitview jitview

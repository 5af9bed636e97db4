# shellcheck shell=bash
# Bash completion for tracefmt's tools. It asks each tool for its options, and leaves files to bash.

_tracefmt() {
    # trreport-mpi has the options of trreport, and a login node may not let it start MPI.
    local tool=${1%-mpi} word=$2 before=$3 options
    options=$("${tool/#\~\//$HOME/}" --usage 2> /dev/null | grep -oE -- '--[a-z-]+(=[^]]+)?')
    COMPREPLY=()
    # Bash makes the = of --option=value a word of its own.
    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ $options =~ (^|$'\n')"$before="([A-Z]*) ]]; then
        [[ ${BASH_REMATCH[2]} == FILE ]] || compopt +o default 2> /dev/null
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(cut -d= -f1 <<< "$options")" -- "$word")
    fi
}

complete -o default -F _tracefmt @TOOLS@

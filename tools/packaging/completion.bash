# shellcheck shell=bash
# Completes the command, -o lists and paths.

_parquetfs_options() {
    local option=${1##*,} choices
    case $option in
    decimal=*) choices='comma point' ;;
    delimiter=*) choices='comma semicolon pipe tab' ;;
    binary=*) choices='hex base64' ;;
    list=*) choices='csv tsv txt jsonl table' ;;
    index=*)
        compopt -o dirnames 2>/dev/null
        return
        ;;
    *=*) return ;;
    *)
        choices='delimiter= decimal= null= noheader tz= binary= list= sheet_rows= cache= threads= index=
            noindex size_first allow_other'
        ;;
    esac
    # Bash replaces only what follows the last "=".
    local replaced=${1##*=} typed=${1##*[,=+]}
    mapfile -t COMPREPLY < <(compgen -P "${replaced%"$typed"}" -W "$choices" -- "$typed")
    compopt -o nospace 2>/dev/null
}

_parquetfs() {
    local line=${COMP_LINE:0:COMP_POINT} word=${COMP_WORDS[COMP_CWORD]}
    COMPREPLY=()
    if [[ $line =~ \ -o\ +([^ ]*)$ ]]; then
        _parquetfs_options "${BASH_REMATCH[1]}"
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W '-o --foreground --help --version' -- "$word")
    elif ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W 'cat index check' -f -- "$word")
        compopt -o filenames 2>/dev/null
    fi
}

complete -o default -F _parquetfs parquetfs

#compdef parquetfs

_parquetfs_options() {
    _values -s , option \
        'decimal[mark in the numbers of a CSV]:mark:(comma point)' \
        'delimiter[between CSV fields]:character:(comma semicolon pipe tab)' \
        'null[what stands for a null]:text: ' \
        'noheader[leave out the header line]' \
        'tz[zone for UTC timestamps]:zone:_time_zone' \
        'binary[how to write byte arrays]:encoding:(hex base64)' \
        'list[which formats are listed]:formats:_sequence -s + compadd - csv tsv txt jsonl table' \
        'sheet_rows[rows in each file of sheets/]:rows: ' \
        'cache[memory for decoded data]:size: ' \
        'threads[decoding threads]:count: ' \
        'index[where sizes are stored]:folder:_directories' \
        'noindex[store no sizes]' \
        'size_first[make every program wait for sizes]' \
        'allow_other[let other users in]'
}

_parquetfs_first() {
    _alternative 'files:source:_files' 'commands:command:((
        cat\:"print a view with no mount"
        index\:"work out sizes ahead of time"
        check\:"decode everything and report bad files"))'
}

_arguments -s \
    '(- *)'{-h,--help}'[print the usage]' \
    '(- *)'{-V,--version}'[print the version]' \
    '(-f --foreground)'{-f,--foreground}'[stay in the foreground and log to standard error]' \
    '*-o+[options]:option:_parquetfs_options' \
    '1: :_parquetfs_first' \
    '*:path:_files'

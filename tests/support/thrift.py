"""Parquet's metadata structures, encoded from plain dicts in Thrift's compact protocol.

A field that is absent or None is left out. An enum takes a name or any number.
"""

ENUMS = {
    "Type": "BOOLEAN INT32 INT64 INT96 FLOAT DOUBLE BYTE_ARRAY FIXED_LEN_BYTE_ARRAY",
    "Repetition": "REQUIRED OPTIONAL REPEATED",
    "ConvertedType": """UTF8 MAP MAP_KEY_VALUE LIST ENUM DECIMAL DATE TIME_MILLIS TIME_MICROS
        TIMESTAMP_MILLIS TIMESTAMP_MICROS UINT_8 UINT_16 UINT_32 UINT_64 INT_8 INT_16 INT_32
        INT_64 JSON BSON INTERVAL""",
    "Encoding": """PLAIN - PLAIN_DICTIONARY RLE BIT_PACKED DELTA_BINARY_PACKED
        DELTA_LENGTH_BYTE_ARRAY DELTA_BYTE_ARRAY RLE_DICTIONARY BYTE_STREAM_SPLIT ALP""",
    "Codec": "UNCOMPRESSED SNAPPY GZIP LZO BROTLI LZ4 ZSTD LZ4_RAW",
    "PageType": "DATA_PAGE INDEX_PAGE DICTIONARY_PAGE DATA_PAGE_V2",
    "BoundaryOrder": "UNORDERED ASCENDING DESCENDING",
}

# Fields are `name:type`, numbered from 1; `-` stands for one that we never write.
STRUCTS = {
    "FileMetaData": """version:i32 schema:[SchemaElement] num_rows:i64 row_groups:[RowGroup]
        key_value_metadata:[KeyValue] created_by:binary column_orders:[ColumnOrder]
        encryption_algorithm:EncryptionAlgorithm""",
    "SchemaElement": """type:Type type_length:i32 repetition_type:Repetition name:binary
        num_children:i32 converted_type:ConvertedType scale:i32 precision:i32 field_id:i32
        logicalType:LogicalType""",
    "LogicalType": """STRING:Empty MAP:Empty LIST:Empty ENUM:Empty DECIMAL:DecimalType DATE:Empty
        TIME:TimeType TIMESTAMP:TimeType - INTEGER:IntType UNKNOWN:Empty JSON:Empty BSON:Empty
        UUID:Empty FLOAT16:Empty VARIANT:Empty GEOMETRY:Empty GEOGRAPHY:Empty - - - - - - - - - -
        - NOT_YET_INVENTED:Empty""",
    "Empty": "",
    "DecimalType": "scale:i32 precision:i32",
    "TimeType": "isAdjustedToUTC:bool unit:TimeUnit",
    "TimeUnit": "MILLIS:Empty MICROS:Empty NANOS:Empty",
    "IntType": "bitWidth:i8 isSigned:bool",
    "KeyValue": "key:binary value:binary",
    "ColumnOrder": "TYPE_ORDER:Empty IEEE_754_TOTAL_ORDER:Empty INT96_TIMESTAMP_ORDER:Empty",
    "EncryptionAlgorithm": "AES_GCM_V1:Empty AES_GCM_CTR_V1:Empty",
    "RowGroup": "columns:[ColumnChunk] total_byte_size:i64 num_rows:i64",
    "ColumnChunk": """file_path:binary file_offset:i64 meta_data:ColumnMetaData
        offset_index_offset:i64 offset_index_length:i32 column_index_offset:i64
        column_index_length:i32 crypto_metadata:ColumnCryptoMetaData""",
    "ColumnCryptoMetaData": "ENCRYPTION_WITH_FOOTER_KEY:Empty",
    "ColumnMetaData": """type:Type encodings:[Encoding] path_in_schema:[binary] codec:Codec
        num_values:i64 total_uncompressed_size:i64 total_compressed_size:i64 -
        data_page_offset:i64 - dictionary_page_offset:i64 statistics:Statistics
        encoding_stats:[PageEncodingStats] bloom_filter_offset:i64 bloom_filter_length:i32""",
    "PageEncodingStats": "page_type:PageType encoding:Encoding count:i32",
    "Statistics": """max:binary min:binary null_count:i64 distinct_count:i64 max_value:binary
        min_value:binary is_max_value_exact:bool is_min_value_exact:bool nan_count:i64""",
    "PageHeader": """type:PageType uncompressed_page_size:i32 compressed_page_size:i32 crc:i32
        data_page_header:DataPageHeader - dictionary_page_header:DictionaryPageHeader
        data_page_header_v2:DataPageHeaderV2""",
    "DataPageHeader": """num_values:i32 encoding:Encoding definition_level_encoding:Encoding
        repetition_level_encoding:Encoding statistics:Statistics""",
    "DictionaryPageHeader": "num_values:i32 encoding:Encoding is_sorted:bool",
    "DataPageHeaderV2": """num_values:i32 num_nulls:i32 num_rows:i32 encoding:Encoding
        definition_levels_byte_length:i32 repetition_levels_byte_length:i32 is_compressed:bool
        statistics:Statistics""",
    "OffsetIndex": "page_locations:[PageLocation]",
    "PageLocation": "offset:i64 compressed_page_size:i32 first_row_index:i64",
    "ColumnIndex": """null_pages:[bool] min_values:[binary] max_values:[binary]
        boundary_order:BoundaryOrder null_counts:[i64]""",
}

TRUE, FALSE, LIST, STRUCT = 1, 2, 9, 12
WIRE_TYPES = {"bool": TRUE, "i8": 3, "i32": 5, "i64": 6, "binary": 8}
LONGEST_SHORT_FORM = 14


def varint(number):
    out = bytearray()
    while number >= 0x80:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes(out) + bytes([number])


def zigzag(number):
    return varint(2 * number if number >= 0 else -2 * number - 1)


def wire_type(kind):
    if kind.startswith("["):
        return LIST
    return STRUCT if kind in STRUCTS else WIRE_TYPES["i32" if kind in ENUMS else kind]


def encode_list(kind, items):
    if len(items) <= LONGEST_SHORT_FORM:
        head = bytes([len(items) << 4 | wire_type(kind)])
    else:
        head = bytes([0xF0 | wire_type(kind)]) + varint(len(items))
    return head + b"".join(encode(kind, item) for item in items)


def encode_struct(kind, fields):
    out, previous, unused = bytearray(), 0, set(fields)
    for number, field in enumerate(STRUCTS[kind].split(), 1):
        name, _, field_kind = field.partition(":")
        unused.discard(name)
        if (value := fields.get(name)) is None:
            continue
        wire = encode("bool", value)[0] if field_kind == "bool" else wire_type(field_kind)
        if number - previous <= LONGEST_SHORT_FORM:
            out.append((number - previous) << 4 | wire)
        else:
            out += bytes([wire]) + zigzag(number)
        if field_kind != "bool":
            out += encode(field_kind, value)
        previous = number
    assert not unused, f"{kind} has no field {unused}"
    return bytes(out) + b"\0"


def encode(kind, value):
    if kind.startswith("["):
        return encode_list(kind[1:-1], value)
    if kind in STRUCTS:
        return encode_struct(kind, value)
    if kind in ENUMS and isinstance(value, str):
        return zigzag(ENUMS[kind].split().index(value))
    if kind == "binary":
        data = value.encode() if isinstance(value, str) else value
        return varint(len(data)) + data
    if kind == "bool":
        return bytes([TRUE if value else FALSE])
    return bytes([value & 0xFF]) if kind == "i8" else zigzag(value)

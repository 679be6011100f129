#include "value/file_type.h"

#include "base/compiler.h"
#include "base/utf8.h"

/* Text is told by this much of its start. */
#define EXAMINED_BYTES 1024

#define SIGNATURE(bytes, extension)                                                                \
    {                                                                                              \
        bytes, sizeof(bytes) - 1, extension                                                        \
    }

/* A `?` stands for any byte. The first that matches wins. */
static const struct signature {
    const char *bytes;
    size_t size;
    const char *extension;
} signatures[] = {
    SIGNATURE("\xff\xd8\xff", "jpg"),
    SIGNATURE("\x89PNG\r\n\x1a\n", "png"),
    SIGNATURE("GIF87a", "gif"),
    SIGNATURE("GIF89a", "gif"),
    SIGNATURE("RIFF????WEBP", "webp"),
    SIGNATURE("RIFF????WAVE", "wav"),
    SIGNATURE("RIFF????AVI ", "avi"),
    SIGNATURE("II*\0", "tif"),
    SIGNATURE("MM\0*", "tif"),
    SIGNATURE("II+\0", "tif"),
    SIGNATURE("BM????\0\0\0\0", "bmp"),
    SIGNATURE("\0\0\0\x0cjP  ", "jp2"),
    SIGNATURE("\0\0\0\x0cJXL ", "jxl"),
    SIGNATURE("v/1\x01", "exr"),
    SIGNATURE("\0???ftypavif", "avif"),
    SIGNATURE("\0???ftyphei", "heic"),
    SIGNATURE("\0???ftypM4A ", "m4a"),
    SIGNATURE("\0???ftypqt  ", "mov"),
    SIGNATURE("\0???ftyp", "mp4"),
    SIGNATURE("\x1a\x45\xdf\xa3????????????????????webm", "webm"),
    SIGNATURE("\x1a\x45\xdf\xa3", "mkv"),
    SIGNATURE("fLaC", "flac"),
    SIGNATURE("OggS????????????????????????OpusHead", "opus"),
    SIGNATURE("OggS\0", "ogg"),
    SIGNATURE("ID3?\0", "mp3"),
    SIGNATURE("\xff\xfb", "mp3"),
    SIGNATURE("\xff\xf3", "mp3"),
    SIGNATURE("FORM????AIF", "aiff"),
    SIGNATURE("MThd\0", "mid"),
    SIGNATURE("%PDF-", "pdf"),
    SIGNATURE("PK\x03\x04", "zip"),
    SIGNATURE("\x1f\x8b\x08", "gz"),
    SIGNATURE("\x28\xb5\x2f\xfd", "zst"),
    SIGNATURE("\xfd"
              "7zXZ\0",
              "xz"),
    SIGNATURE("BZh?1AY&SY", "bz2"),
    SIGNATURE("\x93NUMPY", "npy"),
    SIGNATURE("\x89HDF\r\n\x1a\n", "h5"),
    SIGNATURE("glTF?\0\0\0", "glb"),
    SIGNATURE("<svg", "svg"),
};

static bool matches(const struct signature *signature, struct span bytes)
{
    if (bytes.size < signature->size)
        return false;
    for (size_t i = 0; i < signature->size; i++) {
        if (signature->bytes[i] != '?' && (uint8_t)signature->bytes[i] != bytes.data[i])
            return false;
    }
    return true;
}

static bool is_text(struct span bytes)
{
    for (size_t at = 0, size; at < MIN(bytes.size, EXAMINED_BYTES); at += size) {
        uint32_t character;
        size = utf8_decode((struct span){bytes.data + at, bytes.size - at}, &character);
        if (!size || (character < ' ' && (character < '\t' || character > '\r')))
            return false;
    }
    return bytes.size > 0;
}

const char *file_type_extension(struct span bytes)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        if (matches(&signatures[i], bytes))
            return signatures[i].extension;
    }
    return is_text(bytes) ? "txt" : "bin";
}

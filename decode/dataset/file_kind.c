#include "dataset/file_kind.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file_facts.h"

#define MAGIC_BYTES 4

/* Lists of extensions, with a dot on both sides of each. */
static const char parquet_extensions[] = ".parquet.parq.pq.pqt.geoparquet.";

/* pandas and Hive add the codec to a Parquet file's name, so the extension before it decides. */
static const char codec_extensions[] =
    ".br.brotli.bz2.deflate.gz.gzip.lz4.lzo.snappy.sz.uncompressed.xz.zst.zstd.";

static const char other_extensions[] =
    /* Text and code. */
    ".c.cfg.conf.css.csv.geojson.h.htm.html.ini.ipynb.java.js.json.jsonl.key.lock.log.md.ndjson"
    ".pem.properties.py.pyc.r.rst.scala.sh.sql.text.toml.tsv.txt.xml.yaml.yml"
    /* Other data, archives and checksums. */
    ".7z.arrow.avro.crc.duckdb.feather.h5.hdf5.jar.md5.nc.npy.npz.orc.pickle.pkl.pt.puffin"
    ".safetensors.sha1.sha256.sqlite.tar.tfrecord.tgz.zip"
    /* Documents and media. */
    ".bmp.doc.docx.flac.gif.jpeg.jpg.mkv.mov.mp3.mp4.ods.ogg.pdf.png.svg.tif.tiff.wav.webp.xls.xlsx"
    /* Unfinished files and spare copies, whose rows would come twice. */
    "._copying_.backup.bak.crdownload.draft.incomplete.inprogress.old.orig.partial.temp.tmp.";

/* Takes the last extension off `name`, without its dot. It is empty if there is none. */
static struct span take_extension(struct span *name)
{
    const uint8_t *dot = memrchr(name->data, '.', name->size);
    if (!dot)
        return (struct span){0};
    struct span extension = {dot + 1, name->size - (size_t)(dot + 1 - name->data)};
    name->size -= extension.size + 1;
    return extension;
}

static bool is_among(struct span extension, const char *list)
{
    char wanted[sizeof ".uncompressed."] = ".";
    if (extension.size + sizeof ".." > sizeof wanted)
        return false;
    for (size_t i = 0; i < extension.size; i++)
        wanted[i + 1] = (char)tolower(extension.data[i]);
    wanted[extension.size + 1] = '.';
    return strstr(list, wanted);
}

static struct span take_deciding_extension(struct span *name)
{
    struct span extension = take_extension(name);
    return is_among(extension, codec_extensions) ? take_extension(name) : extension;
}

enum file_kind file_kind_of_name(const char *name)
{
    struct span stem = span_of(name);
    if (stem.size && name[stem.size - 1] == '~')
        return FILE_OTHER;
    struct span extension = take_deciding_extension(&stem);
    if (is_among(extension, parquet_extensions))
        return FILE_PARQUET;
    return is_among(extension, other_extensions) ? FILE_OTHER : FILE_UNSETTLED;
}

struct span file_stem(const char *name)
{
    struct span stem = span_of(name);
    return is_among(take_deciding_extension(&stem), parquet_extensions) ? stem : span_of(name);
}

static bool read_magic(int descriptor, uint64_t offset, char magic[static MAGIC_BYTES])
{
    return TEMP_FAILURE_RETRY(pread(descriptor, magic, MAGIC_BYTES, (off_t)offset)) >= 0;
}

/*
 * The start alone decides, so that a file which was cut short is an error. But an encrypted file
 * starts as some words do, so its end must agree.
 */
static bool find_magic(int descriptor, bool *found)
{
    char magic[MAGIC_BYTES] = {0};
    if (!read_magic(descriptor, 0, magic))
        return false;
    *found = memcmp(magic, "PAR1", MAGIC_BYTES) == 0;
    if (memcmp(magic, "PARE", MAGIC_BYTES) != 0)
        return true;
    struct file_facts facts;
    if (!file_facts_of_open(descriptor, &facts) ||
        !read_magic(descriptor, facts.size - MAGIC_BYTES, magic))
        return false;
    *found = facts.size > MAGIC_BYTES && memcmp(magic, "PARE", MAGIC_BYTES) == 0;
    return true;
}

enum status file_kind_of_content(const char *path, enum file_kind *kind, struct error *error)
{
    /* O_NONBLOCK, because a FIFO may have taken the name. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return error_system(error, errno, "%s: cannot open", path);
    bool found = false;
    enum status status =
        find_magic(descriptor, &found) ? OK : error_system(error, errno, "%s: cannot read", path);
    close(descriptor);
    *kind = found ? FILE_PARQUET : FILE_OTHER;
    return status;
}

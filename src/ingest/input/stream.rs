//! Opens a plain or compressed file.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::workbook::{is_workbook, to_csv};
use super::{InputError, InputFile};
use crate::util::Progress;

pub type Stream<'a> = Box<dyn BufRead + Send + 'a>;

pub fn open<'a>(file: &InputFile, progress: &'a dyn Progress) -> Result<Stream<'a>, InputError> {
    let unpack = |inner| match (Counted { inner, progress }) {
        counted if is_workbook(&file.name) => Ok(Box::new(Cursor::new(to_csv(counted)?)) as _),
        counted => decompress(counted),
    };
    let bytes = file.open().and_then(unpack);
    let bytes = bytes.map_err(|source| InputError::Open { path: file.path.clone(), source })?;
    Ok(Box::new(BufReader::new(bytes)))
}

/// UTF-16 with a byte order mark becomes UTF-8, and anything else stays as it is.
pub fn text_of<'a>(bytes: impl Read + Send + 'a) -> Stream<'a> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Box::new(BufReader::with_capacity(1 << 16, text))
}

/// Each decoder reads every member of joined files. `niffler` would stop after xz's first one.
pub fn decompress<'a>(mut file: impl Read + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
    let mut magic = Vec::new();
    file.by_ref().take(5).read_to_end(&mut magic)?;
    let whole = Cursor::new(magic.clone()).chain(file);
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(bzip2::read::MultiBzDecoder::new(whole)),
        [0xfd, b'7', b'z', b'X', ..] => {
            Box::new(liblzma::read::XzDecoder::new_multi_decoder(whole))
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::new(whole)?),
        _ => Box::new(whole),
    })
}

struct Counted<'a> {
    inner: Box<dyn Read + Send>,
    progress: &'a dyn Progress,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.progress.advance(count as u64))
    }
}

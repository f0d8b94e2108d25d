//! The compact binary form of models, shards and messages.

use std::collections::BTreeMap;
use std::io;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

pub fn pack(value: &impl Serialize) -> Vec<u8> {
    let plain =
        postcard::to_stdvec(value).expect("no packed type has a form that postcard refuses");
    zstd::bulk::compress(&plain, 1).expect("compressing in memory cannot fail")
}

/// The caller vouches for the bytes, by a checksum or by having just made them.
pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    let size = zstd::zstd_safe::get_frame_content_size(bytes).ok().flatten();
    let plain = zstd::bulk::decompress(bytes, size.ok_or(io::ErrorKind::InvalidData)? as usize)?;
    postcard::from_bytes(&plain).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

/// For `serialize_with`, so that equal maps give equal bytes.
pub fn sorted<Key: Serialize + Ord, Value: Serialize, S: Serializer>(
    map: &FxHashMap<Key, Value>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    BTreeMap::from_iter(map).serialize(serializer)
}

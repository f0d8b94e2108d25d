//! Hashes that are the same on every machine. Stored models depend on them.

use xxhash_rust::xxh3::xxh3_64;

pub fn text(text: &str) -> u64 {
    bytes(text.as_bytes())
}

pub fn bytes(bytes: &[u8]) -> u64 {
    xxh3_64(bytes)
}

/// Combines two hashes. Their order matters.
#[inline]
pub fn mix(first: u64, second: u64) -> u64 {
    let joined = first.wrapping_mul(0xA24B_AED4_963E_E407).rotate_left(31) ^ second;
    let product = u128::from(joined ^ 0x2D35_8DCC_AA6C_78A5) * 0x9FB2_1C65_1E98_DF25;
    (product >> 64) as u64 ^ product as u64
}

/// Maps a hash to a number from 0 up to, but not including, 1.
pub fn unit(hash: u64) -> f64 {
    (hash >> 11) as f64 / (1u64 << 53) as f64
}

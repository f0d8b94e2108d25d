//! From files to analysed documents and a KB.

pub mod corpus;
pub mod input;
pub mod kb;
pub mod link;
pub mod markup;
pub mod shard;

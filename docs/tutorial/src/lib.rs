pub mod bit_counts;
pub mod dead_stores;
pub mod masks;

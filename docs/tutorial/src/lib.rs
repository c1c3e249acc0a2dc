pub mod dead_stores;
pub mod masks;

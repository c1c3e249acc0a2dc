//! The largest programs that a builder accepts.

/// Instructions, variables and blocks in one module, together.
pub const MODULE_SIZE: usize = 2_000_000;
/// Blocks inside each other, and calls being inlined inside each other.
pub const NESTING: usize = 1000;
/// Types inside each other.
pub const TYPE_DEPTH: u32 = 64;
/// Nodes in a type, written out as a tree. An array counts its element once.
pub const TYPE_NODES: u32 = 16_384;
/// Bytes in a value or variable of one type.
pub const TYPE_BYTES: u64 = 1 << 30;
/// The stack that the deepest programs need. Untouched pages cost nothing.
pub const STACK_BYTES: usize = 256 << 20;

//! The limits on input. Each refusal names the limit that it met.

/// The most bytes of source text: the main file, and each `#include` every time that it is read.
pub const MAX_SOURCE_BYTES: usize = 32 << 20;

/// The most tokens that the preprocessor hands to the parser, or keeps in macros.
pub const MAX_TOKENS: usize = 8_000_000;

/// How deep `#include`s nest.
pub const MAX_INCLUDE_DEPTH: usize = 200;

/// The most `#include` directives that are carried out.
pub const MAX_INCLUDES: usize = 50_000;

/// The most tokens that all macro expansions copy. Each byte of a token made by `#` or `##`
/// counts as one.
pub const MAX_EXPANSION_TOKENS: usize = 8_000_000;

/// How deep macro expansions nest.
pub const MAX_EXPANSION_DEPTH: usize = 1024;

/// How deep statements, structs and namespaces nest. Each `else if` is one level; the braces
/// around the body of an `if` or a loop are none.
pub const MAX_STATEMENT_DEPTH: usize = 900;

/// How deep expressions, initialiser lists and type arguments nest. A chain such as
/// `a + b + c` is one level, however long.
pub const MAX_EXPRESSION_DEPTH: usize = 1024;

/// The most `#pragma` and `#extension` lines.
pub const MAX_PASSED_DIRECTIVES: usize = 100_000;

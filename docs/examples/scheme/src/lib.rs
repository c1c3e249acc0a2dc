//! A subset of Scheme in four passes. Its only dependency is `nanopass`, which knows nothing of
//! shaders, and gives it a printer, a parser, a checker and an interpreter.
//!
//! The subset has 32-bit integers that wrap, booleans, `define` of functions, `let`, `if`, `when`,
//! `and`, `or`, `not`, `+`, `-`, `*`, `<` and `=`.
//!
//! ```
//! use nanopass_scheme::{Object, evaluate, passes, read};
//!
//! let source = "(define (factorial n) (if (< n 2) 1 (* n (factorial (- n 1)))))
//!               (or (not 1) (+ (factorial 5) 1 2))";
//! let lowered = passes().run(read(source)?)?;
//! assert_eq!(evaluate(&lowered), Ok(Object::Integer(123)));
//! # Ok::<(), nanopass::Diagnostic>(())
//! ```

pub mod forms;
mod lower;
mod object;
mod reader;

pub use lower::{Binaries, NoConnectives, NoNot, Scheme, TwoArmed, passes};
pub use object::{Object, evaluate};
pub use reader::read;
